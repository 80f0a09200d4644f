# shellcheck shell=bash disable=SC2154
# What cluster.sh can start on its hosts. All state is in the cluster's directory or in the hosts' own memory.

on_every_host() {
  local host
  for host in head "${nodes[@]}"; do on "$host" "$@"; done
}

configure_slurm() {
  local host
  [[ ! -d $dir/slurm ]] || return 0
  install -d -o slurm -g slurm "$dir"/slurm/{,etc,state,spool}
  head -c 1024 /dev/urandom | install -o munge -g munge -m 400 /dev/stdin "$dir/slurm/key"
  on_every_host mount --bind "$inside/slurm/etc" /etc/slurm
  on_every_host install -d -o munge -g munge /run/munge
  on_every_host install -o munge -g munge -m 400 "$inside/slurm/key" /run/munge/key
  for host in head "${nodes[@]}"; do
    as_user "$host" munge munged --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed \
      --pid-file /run/munge/pid
  done
  echo "CgroupPlugin=cgroup/v1" >"$dir/slurm/etc/cgroup.conf"
  # No cgroups and no systemd. The nodes' cores and memory are declared, not real.
  cat >"$dir/slurm/etc/slurm.conf" <<END
ClusterName=test
SlurmctldHost=head
SlurmUser=slurm
StateSaveLocation=$inside/slurm/state
SlurmdSpoolDir=$inside/slurm/spool/%n
SlurmctldLogFile=$inside/slurm/slurmctld.log
SlurmdLogFile=$inside/slurm/slurmd.%n.log
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=512
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=2
SlurmdParameters=config_overrides
SlurmdTimeout=30
MessageTimeout=8
KillWait=10
MinJobAge=30
NodeName=n[1-4] Sockets=1 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=2048
PartitionName=batch Nodes=ALL Default=YES MaxTime=600 State=UP
END
}

# For sacct and for limits. It comes before slurm.
start_accounting() {
  local database=(--no-defaults --user=mysql --datadir=/run/mysqld/data --innodb-log-file-size=16M)
  configure_slurm
  printf '%s\n' AccountingStorageType=accounting_storage/slurmdbd AccountingStorageHost=head \
    AccountingStorageEnforce=limits >>"$dir/slurm/etc/slurm.conf"
  printf '%s\n' DbdHost=head SlurmUser=slurm "LogFile=$inside/slurm/slurmdbd.log" PidFile=/tmp/slurmdbd.pid \
    StorageType=accounting_storage/mysql StorageHost=localhost StorageUser=slurm StorageLoc=slurm |
    install -o slurm -g slurm -m 600 /dev/stdin "$dir/slurm/etc/slurmdbd.conf"
  on head install -d -o mysql -g mysql /run/mysqld
  on head mariadb-install-db "${database[@]}" --skip-test-db
  on head setsid -f mariadbd "${database[@]}" --skip-networking --socket=/run/mysqld/mysqld.sock
  wait_for on head mariadb -e 'select 1'
  on head mariadb -e "create database slurm; create user slurm@localhost identified via unix_socket;
                      grant all on slurm.* to slurm@localhost"
  as_user head slurm slurmdbd
  wait_for on head sacctmgr -n list cluster
  on head sh -ec 'sacctmgr -i add cluster test; sacctmgr -i add account test; sacctmgr -i add user tester account=test'
}

slurm_is_ready() { [[ $(on head sinfo -h -N -o %T | grep -cx idle) == "${#nodes[@]}" ]]; }

start_slurm() {
  local node
  configure_slurm
  on head slurmctld
  for node in "${nodes[@]}"; do
    mkdir "$dir/slurm/spool/$node"
    on "$node" slurmd
  done
  wait_for slurm_is_ready
}

gridengine_is_ready() { [[ $(on head qstat -f | awk '/^all.q@/ && NF == 5' | wc -l) == "${#nodes[@]}" ]]; }

# Debian's packages make no queue, submit host, parallel environment or exclusive resource.
start_gridengine() {
  local node
  install -d -o sgeadmin -g sgeadmin "$dir"/gridengine/{common,spool/{,execd,qmaster/{,job_scripts},spooldb}}
  install -o sgeadmin -m 644 /var/lib/gridengine/default/common/bootstrap "$dir/gridengine/common"
  echo head | install -o sgeadmin -m 644 /dev/stdin "$dir/gridengine/common/act_qmaster"
  on_every_host mount --bind "$inside/gridengine/common" /var/lib/gridengine/default/common
  on_every_host mount --bind "$inside/gridengine/spool" /var/spool/gridengine
  as_user head sgeadmin /usr/share/gridengine/scripts/init_cluster /var/lib/gridengine default \
    /var/spool/gridengine/spooldb sgeadmin
  on head sge_qmaster
  wait_for on head qconf -sh
  on head env -C /tmp SGE_SINGLE_LINE=1 bash -e <<'END'
qconf -as head
qconf -ah n1,n2,n3,n4
printf '%s\n' 'pe_name mpi' 'slots 999' 'user_lists NONE' 'xuser_lists NONE' 'start_proc_args NONE' \
  'stop_proc_args NONE' 'allocation_rule $fill_up' 'control_slaves TRUE' 'job_is_first_task FALSE' \
  'urgency_slots min' 'accounting_summary TRUE' 'qsort_args NONE' >f
qconf -Ap f
qconf -sq | sed -E 's/^(qname) .*/\1 all.q/; s/^(hostlist) .*/\1 n1 n2 n3 n4/; s/^(slots) .*/\1 2/
  s/^(pe_list) .*/\1 mpi/; s/^(load_thresholds) .*/\1 NONE/' >f
qconf -Aq f
qconf -ssconf | sed -E 's/^(schedule_interval) .*/\1 0:0:2/; s/^(flush_(submit|finish)_sec) .*/\1 1/' >f
qconf -Msconf f
qconf -sconf | sed -E '/^#/d; s/^reporting_params .*/& accounting_flush_time=00:00:00/
  s/^(load_report_time) .*/\1 0:0:3/; s/^(max_unheard) .*/\1 0:0:20/; s/^(mailer) .*/\1 \/bin\/true/' >global
qconf -Mconf global
{ qconf -sc; echo 'exclusive excl BOOL EXCL YES YES 0 1000'; } >f
qconf -Mc f
for node in n1 n2 n3 n4; do qconf -mattr exechost complex_values exclusive=true $node; done
END
  for node in "${nodes[@]}"; do on "$node" sge_execd; done
  wait_for gridengine_is_ready
}

start_sshd() {
  local node
  ssh-keygen -q -t ed25519 -N '' -f "$dir/etc/host_key"
  run sh -ec 'mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N "" -f ~/.ssh/id_ed25519; cp ~/.ssh/id_ed25519.pub ~/.ssh/authorized_keys'
  echo "n* $(<"$dir/etc/host_key.pub")" >"$dir/home/.ssh/known_hosts"
  for node in "${nodes[@]}"; do
    on "$node" mkdir /run/sshd
    on "$node" /usr/sbin/sshd -f /dev/null -h "$inside/etc/host_key" -o PasswordAuthentication=no
  done
}
