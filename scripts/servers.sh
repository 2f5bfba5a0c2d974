# shellcheck shell=bash
# Private MySQL and Redis servers on loopback, for the tests and the benchmark.
# Sourcing this makes the folder $scratch. It and every process in $started go when the script exits.

scratch=$(mktemp -d)
started=()
sudo=()
((EUID == 0)) || sudo=(sudo)
trap 'stop_started; unmount_small_disk; rm -rf "$scratch"' EXIT
# Debian keeps the server out of an ordinary user's PATH.
PATH=$PATH:/usr/sbin

stop_started() {
  if ((${#started[@]} > 0)); then
    kill -KILL "${started[@]}" 2>/dev/null || true
    wait "${started[@]}" 2>/dev/null || true
  fi
}

has() { command -v "$1" >/dev/null; }

# install_packages DEBIAN_PACKAGES CONDA_PACKAGES
install_packages() {
  local debian conda
  read -ra debian <<<"$1"
  read -ra conda <<<"$2"
  if has apt-get; then
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${debian[@]}"
  elif has micromamba; then
    use_conda_packages "${conda[@]}"
  else
    echo "Install $1 (with Homebrew: mysql, redis and nginx), and run this again." >&2
    exit 1
  fi
}

# Puts these packages of conda-forge first on PATH. They are kept under target/.
use_conda_packages() {
  local prefix
  prefix=$PWD/target/conda/$(tr '= ' _ <<<"$*")
  has micromamba || { echo "Install micromamba, which brings $* from conda-forge." >&2 && exit 1; }
  [[ -d $prefix/bin ]] || micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
  PATH=$prefix/bin:$PATH
}

find_or_install_servers() {
  has mysqld || has mariadbd || install_packages mariadb-server 'mysql-server=8.4 mysql-client=8.4'
  has redis-server || install_packages redis-server redis-server
}

answers() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

free_port() {
  local port
  while port=$((31000 + RANDOM % 1500)) && answers $port; do :; done
  echo $port
}

# start_server PORT COMMAND... returns once the port answers.
start_server() {
  local port=$1 log=$scratch/$1.log
  shift
  "$@" >"$log" 2>&1 &
  started+=($!)
  for _ in $(seq 600); do
    answers "$port" && return
    kill -0 $! 2>/dev/null || break
    sleep 0.1
  done
  echo "$1 did not start:" >&2
  cat "$log" >&2
  exit 1
}

# Sets $mysqld, and makes $mysql_template, an empty data folder whose root has no password.
initialise_mysql() {
  mysqld=$(command -v mysqld || command -v mariadbd) mysql_template=$scratch/mysql-template
  [[ -d $mysql_template ]] && return
  local options=(--no-defaults --datadir="$mysql_template" --user="$(id -un)")
  "$mysqld" --version
  if "$mysqld" --version | grep -q MariaDB; then
    mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal --skip-test-db
  else
    "$mysqld" "${options[@]}" --initialize-insecure
  fi >"$scratch/install.log" 2>&1 || { cat "$scratch/install.log" >&2 && exit 1; }
}

# start_mysql [OPTION...] sets $mysql_port, and makes the database `jishi`.
start_mysql() { start_mysql_as /dev/null "$@"; }

# start_mysql_as CONFIGURATION [OPTION...]
start_mysql_as() {
  initialise_mysql
  mysql_port=$(free_port)
  local place=$scratch/mysql-$mysql_port
  cp -R "$mysql_template" "$place"
  # Its own, since a server that starts deletes the temporary tables that it finds.
  mkdir "$place.tmp"
  cat "$1" >"$place.cnf"
  shift
  echo 'CREATE DATABASE jishi;' >"$scratch/init.sql"
  start_server "$mysql_port" "$mysqld" --defaults-file="$place.cnf" --datadir="$place" --user="$(id -un)" --bind-address=127.0.0.1 \
    --port="$mysql_port" --socket="$place.sock" --pid-file="$place.pid" --init-file="$scratch/init.sql" \
    --tmpdir="$place.tmp" --loose-mysqlx=OFF --max-connections=1000 "$@"
}

# start_spider [OPTION...] starts two shards and a head that knows them as `east` and `west`, and sets $mysql_port to the head's.
start_spider() {
  local shard servers=
  # Spider's XA tells shards apart by their host alone, so the one address is spelled in two ways.
  for shard in east=127.0.0.1 west=127.1; do
    start_mysql_as deploy/spider/shard.cnf "$@"
    # With the grant of docs/scaling.md, for the database of every test.
    mariadb --no-defaults --host=127.0.0.1 --port="$mysql_port" --user=root \
      -e "CREATE USER head@localhost IDENTIFIED BY 'loopback-only'; GRANT ALL ON \`%\`.* TO head@localhost"
    servers+="CREATE SERVER ${shard%=*} FOREIGN DATA WRAPPER mysql
      OPTIONS (HOST '${shard#*=}', PORT $mysql_port, USER 'head', PASSWORD 'loopback-only', DATABASE 'jishi');"
  done
  # Even if the options turn the binary log off, since Jishi refuses a head without it.
  start_mysql_as deploy/spider/head.cnf "$@" --log-bin
  mariadb --no-defaults --host=127.0.0.1 --port="$mysql_port" --user=root -e "$servers"
}

# Mounts 256 MB of memory at $small_disk, which needs Linux, and root or sudo without a password.
mount_small_disk() {
  mkdir "$scratch/disk"
  ${sudo[@]:+sudo -n} mount -t tmpfs -o size=256m,mode=777 tmpfs "$scratch/disk" 2>/dev/null && small_disk=$scratch/disk
}

unmount_small_disk() {
  [[ -z ${small_disk:-} ]] || ${sudo[@]:+sudo -n} umount --lazy "$small_disk"
}

# start_s3 sets $s3_url to a bucket of SeaweedFS, whose access key is `jishi` and secret key `loopback-only`.
start_s3() {
  local part port options=() taken=' '
  for part in {master,volume,filer,s3}.port{.grpc,}; do
    while port=$(free_port) && [[ $taken == *" $port "* ]]; do :; done
    taken+="$port " options+=("-$part=$port")
  done
  mkdir "$scratch/s3"
  AWS_ACCESS_KEY_ID=jishi AWS_SECRET_ACCESS_KEY=loopback-only start_server "$port" \
    weed server -dir="$scratch/s3" -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
    -master.volumeSizeLimitMB=64 -volume.max=0 -s3 -s3.port.iceberg=0 "${options[@]}" \
    -filer.localSocket="$scratch/filer.sock" -s3.localSocket="$scratch/s3.sock"
  s3_url=http://127.0.0.1:$port/uploads
  curl -fsS --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 --user jishi:loopback-only -X PUT "$s3_url"
}
