# Each preset is configs/NAME.toml, whose first line is a comment that sums it up.
foreach(preset IN ITEMS quick acceptance)
  set(file ${PROJECT_SOURCE_DIR}/configs/${preset}.toml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(APPEND preset_entries "Preset{\"${preset}\", R\"toml(${text})toml\"},")
endforeach()
configure_file(presets.cpp.in presets.cpp @ONLY)

shakedown_library(harness
  agent.cpp
  catalogue.cpp
  commands/bench.cpp
  commands/control.cpp
  commands/drain.cpp
  commands/init.cpp
  commands/list.cpp
  commands/review.cpp
  commands/run.cpp
  controller.cpp
  courier.cpp
  evidence.cpp
  fleet.cpp
  job_request.cpp
  job_results.cpp
  journal.cpp
  lease.cpp
  live_job.cpp
  next_jobs.cpp
  plan.cpp
  progress.cpp
  record.cpp
  run_directory.cpp
  run_table.cpp
  scheduler_checks/benchmark.cpp
  scheduler_checks/figures.cpp
  scheduler_checks/trial.cpp
  schedulers/allocation.cpp
  schedulers/custom.cpp
  schedulers/dialogue.cpp
  schedulers/direct.cpp
  schedulers/grid_engine.cpp
  schedulers/list.cpp
  schedulers/local.cpp
  schedulers/lsf.cpp
  schedulers/pbs.cpp
  schedulers/pbs_family.cpp
  schedulers/slurm.cpp
  schedulers/ssh.cpp
  schedulers/torque.cpp
  see_through.cpp
  segments.cpp
  selection.cpp
  site.cpp
  standings.cpp
  step_display.cpp
  watchdog.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/presets.cpp
)
target_link_libraries(shakedown_harness PUBLIC shakedown_benchmarks shakedown_reports
                                        PRIVATE PkgConfig::xxhash pugixml::pugixml)
target_compile_definitions(shakedown_harness PUBLIC SHAKEDOWN_VERSION="${PROJECT_VERSION}")

add_executable(shakedown main.cpp)
target_link_libraries(shakedown PRIVATE shakedown_harness CLI11::CLI11)
# Optimising CLI11 doubles its compile time, to speed up something that takes a millisecond.
target_compile_options(shakedown PRIVATE -O0)
