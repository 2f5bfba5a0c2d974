use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result};
use jishi_app::App;
use jishi_app::demo::Demo;
use jishi_kernel::Clock;

use crate::config::Config;
use crate::memory::MemoryPurger;

/// File descriptors for the database, Redis, uploads and connections that are being refused.
const RESERVED_FILE_DESCRIPTORS: u64 = 2048;

pub async fn run(config: Config, is_demo: bool) -> Result<()> {
    config.warn_of_weak_secrets();
    allow_open_files(config.http.limits.connections);
    let listener = jishi_server::bind(config.listen).with_context(|| {
        format!("cannot listen on {}; choose another address with --listen (JISHI_LISTEN)", config.listen)
    })?;
    let (app, demo) = match is_demo {
        true => App::start_demo(config.app).await.map(|(app, demo)| (app, Some(demo)))?,
        false => (App::start(config.app, Clock::default()).await?, None),
    };
    let visitor = match demo {
        Some(demo) => Some((demo, app.demo_token(demo).await?, app.demo_password().await?)),
        None => None,
    };
    app.platform.tasks.spawn_periodic(MemoryPurger);
    let stop = stop_signal()?;
    // A closed standard output is no reason not to serve.
    let _ = std::io::stdout().write_all(greeting(&app, listener.local_addr()?, visitor).as_bytes());
    crate::serve(Arc::new(app), config.http, listener, stop).await;
    Ok(())
}

/// The usual soft limit is 1,024.
fn allow_open_files(connections: i64) {
    let wanted = connections.unsigned_abs() + RESERVED_FILE_DESCRIPTORS;
    let Ok(allowed) = rlimit::increase_nofile_limit(wanted) else { return };
    if allowed < wanted {
        tracing::warn!(
            "max_connections needs {wanted} open files, but only {allowed} are allowed; raise `ulimit -n`"
        );
    }
    #[cfg(target_os = "linux")]
    grow_descriptor_table(allowed.min(wanted));
}

/// Linux doubles the table whenever it is full, and each time stops the thread for 10 ms or more. That would be
/// when a crowd connects. The table never shrinks, so opening its last descriptor once is enough.
#[cfg(target_os = "linux")]
fn grow_descriptor_table(size: u64) {
    if let Ok(size) = i32::try_from(size) {
        let _ = rustix::io::fcntl_dupfd_cloexec(std::io::stderr(), size - 1);
    }
}

fn greeting(app: &App, mut address: SocketAddr, visitor: Option<(Demo, String, String)>) -> String {
    let heading = format!("Jishi {} is listening on http://{address}", env!("CARGO_PKG_VERSION"));
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let database = app.platform.db.description();
    let cache = match (app.platform.redis.servers(), app.platform.redis.link()) {
        (None, _) => "in this process".to_owned(),
        (Some(servers), None) => format!("in this process; Redis at {servers} does not answer yet"),
        (Some(servers), Some(link)) if link.is_cluster() => {
            format!("in this process, and Redis Cluster at {servers}")
        }
        (Some(servers), Some(_)) => format!("in this process, and Redis at {servers}"),
    };
    let token = match &app.new_admin_token {
        Some(token) => format!(
            "This is your admin token. Keep it: it is shown only now.\n  export JISHI_ADMIN_TOKEN={token}\n\n"
        ),
        None => String::new(),
    };
    let first_call = match visitor {
        Some((Demo { member_id, sale_id }, token, password)) => format!(
            "Sign in to the console as admin, or to see other roles as operator, support or cashier:\n  password {password}\n\n\
             Make a first call, as the member {member_id} of the demo:\n  export TOKEN={token}\n  \
             curl http://{address}/v1/feed\n  \
             curl -X POST http://{address}/v1/sales/{sale_id}/orders -H \"Authorization: Bearer $TOKEN\""
        ),
        None => format!(
            "Make a first call:\n  curl http://{address}/v1/admin/members \
             -H \"Authorization: Bearer $JISHI_ADMIN_TOKEN\" -d '{{\"nickname\": \"阿木\"}}'"
        ),
    };
    format!(
        "{heading}\n  database  {database}\n  cache     {cache}\n  console   http://{address}/console\n  API docs  http://{address}/docs\n\n{token}{first_call}\n"
    )
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
