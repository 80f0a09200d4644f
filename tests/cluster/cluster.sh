#!/bin/bash
# A cluster on one machine: the host "head" and the nodes n1 to n4, each in its own network, UTS, mount, IPC and PID
# namespace. The bridge is inside head and nothing routes out. /mnt is shared, and /tmp is each host's own. Needs root.
#
#   cluster.sh DIR up [SERVICE...]   make it in the new directory DIR, with slurm, accounting, gridengine or sshd
#   cluster.sh DIR run COMMAND...    on head, as the user "tester", in /mnt/shared
#   cluster.sh DIR on HOST COMMAND...  as root
#   cluster.sh DIR slow_link NODE RATE   both ways, in tc's units: 100mbit
#   cluster.sh DIR slow_cpu NODE PERCENT  of one core, for its daemons and all that they start
#   cluster.sh DIR repair NODE         undoes those two
#   cluster.sh DIR crash NODE
#   cluster.sh DIR down
set -euo pipefail
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
self=$(realpath "$0")
dir=$(realpath -m "$1")
nodes=(n1 n2 n3 n4)
net=10.77.0
# Where every host sees DIR.
inside=/run/cluster
cpu_groups=/sys/fs/cgroup/cpu

die() {
  echo "cluster.sh: $*" >&2
  exit 1
}

wait_for() {
  local end=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || die "timed out waiting for: $* (see $dir/log)"
    sleep 0.2
  done
}

# The start time tells our process from a later one with its id.
born() { awk '$3 != "Z" { print $22 }' "/proc/$1/stat" 2>/dev/null; }

pid_of() {
  local pid start
  [[ -f $dir/pid/$1 ]] && read -r pid start <"$dir/pid/$1" && [[ $(born "$pid") == "$start" ]] && echo "$pid"
}

is_down() { ! pid_of "$1"; }

on() {
  local pid
  pid=$(pid_of "$1") || die "$1 is not up"
  nsenter -t "$pid" -n -u -m -i -p env -i PATH="/mnt/bin:$PATH" HOME=/root LANG=C.UTF-8 "${@:2}"
}

as_user() { on "$1" setpriv --reuid "$2" --regid "$2" --init-groups "${@:3}"; }

run() { as_user head tester env -C /mnt/shared HOME=/mnt/home USER=tester LOGNAME=tester "$@"; }

# Process 1 of a host, with which all its others end. A forgotten cluster goes after an hour.
init() {
  local name
  (($$ == 1)) || die "init is internal"
  hostname "$1"
  mount -t sysfs sysfs /sys
  mount -t tmpfs -o mode=755 tmpfs /run
  mkdir "$inside"
  mount --bind "$dir" "$inside"
  for name in /tmp /var/tmp /dev/shm /mnt; do mount -t tmpfs tmpfs "$name"; done
  chmod 755 /mnt
  for name in bin home shared; do mount --mkdir --bind "$inside/$name" "/mnt/$name"; done
  for name in hosts passwd group resolv.conf; do mount --bind "$inside/etc/$name" "/etc/$name"; done
  ip link set lo up
  touch "$inside/ready.$1"
  sleep 3600
  exit
}

boot() {
  local host=$1 address=$2 parent pid
  setsid unshare -n -u -m -i -p --fork --kill-child --mount-proc bash "$self" "$dir" init "$host" \
    </dev/null >>"$dir/log/$host.log" 2>&1 &
  parent=$!
  disown
  wait_for pgrep -P "$parent"
  pid=$(pgrep -P "$parent")
  echo "$pid $(born "$pid")" >"$dir/pid/$host"
  wait_for test -e "$dir/ready.$host"
  if [[ $host == head ]]; then
    on head ip link add eth0 address 02:77:00:00:00:fe type bridge
  else
    nsenter -t "$(pid_of head)" -n ip link add "$host" type veth peer name eth0 netns "$pid"
    on head ip link set "$host" master eth0 up
  fi
  on "$host" sh -c "ip addr add $address/24 dev eth0 && ip link set eth0 up"
}

up() {
  local node service
  umask 022
  mkdir "$dir" "$dir"/{bin,etc,home,log,pid,shared}
  trap down EXIT
  chown 2077:2077 "$dir"/{home,shared}
  { cat /etc/passwd && echo "tester:*:2077:2077::/mnt/home:/bin/bash"; } >"$dir/etc/passwd"
  { cat /etc/group && echo "tester:x:2077:"; } >"$dir/etc/group"
  echo "nameserver 127.0.0.1" >"$dir/etc/resolv.conf"
  printf '%s\n' "127.0.0.1 localhost" "$net.254 head" >"$dir/etc/hosts"
  for node in "${nodes[@]}"; do echo "$net.${node#n} $node"; done >>"$dir/etc/hosts"
  boot head "$net.254"
  for node in "${nodes[@]}"; do boot "$node" "$net.${node#n}"; done
  # shellcheck source=tests/cluster/services.sh
  source "$(dirname "$self")/services.sh"
  for service; do "start_$service" </dev/null >>"$dir/log/$service.log" 2>&1; done
  trap - EXIT
}

# A queue shapes only what leaves by it, so each end of the cable gets one.
slow_link() {
  local shape=(root tbf rate "$2" burst 16kb latency 200ms)
  on "$1" tc qdisc replace dev eth0 "${shape[@]}"
  on head tc qdisc replace dev "$1" "${shape[@]}"
}

# The share is dealt out every 10 ms, the shortest period in which the kernel can give a tenth.
slow_cpu() {
  local pid group process
  [[ -e $cpu_groups/cpu.cfs_quota_us ]] || die "slow_cpu needs the cpu controller of cgroup v1"
  pid=$(pid_of "$1") || die "$1 is not up"
  free_cpu "$1"
  group=$cpu_groups$(awk -F: '$2 ~ /(^|,)cpu(,|$)/ { print $3 }' "/proc/$pid/cgroup")/shakedown-$pid
  mkdir "$group"
  echo "$group" >"$dir/pid/$1.cgroup"
  echo 10000 >"$group/cpu.cfs_period_us"
  echo $(($2 * 100)) >"$group/cpu.cfs_quota_us"
  for process in $(pgrep --ns "$pid" --nslist pid); do echo "$process" >"$group/cgroup.procs" || true; done
}

dissolve() {
  local process
  for process in $(<"$1/cgroup.procs"); do echo "$process" >"$1/../cgroup.procs" || true; done
  rmdir "$1"
}

free_cpu() {
  [[ -f $dir/pid/$1.cgroup ]] || return 0
  wait_for dissolve "$(<"$dir/pid/$1.cgroup")"
  rm "$dir/pid/$1.cgroup"
}

repair() {
  on "$1" tc qdisc replace dev eth0 root noqueue
  on head tc qdisc replace dev "$1" root noqueue
  free_cpu "$1"
}

crash() {
  local pid
  if pid=$(pid_of "$1"); then kill -KILL "$pid"; fi
  free_cpu "$1"
  wait_for is_down "$1"
}

down() {
  local host
  for host in head "${nodes[@]}"; do crash "$host"; done
}

((EUID == 0)) || die "needs root"
case ${2:-} in
  up | run | on | slow_link | slow_cpu | repair | crash | down | init) "${@:2}" ;;
  *) die "the commands are up, run, on, slow_link, slow_cpu, repair, crash and down" ;;
esac
