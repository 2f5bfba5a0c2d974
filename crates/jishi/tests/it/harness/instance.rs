use std::ops::Deref;
use std::sync::Arc;

use jishi_app::App;
use jishi_platform::db::Sql;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::{ADMIN_TOKEN, Client, World};

/// A server in the test's own process, on the world's clock. As a [`Client`], it is the administrator.
pub struct Instance {
    pub app: Arc<App>,
    admin: Client,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
}

impl World {
    pub async fn start(&self) -> Instance {
        self.start_with_listener(|_| {}).await
    }

    /// Each statement that contains `part` takes two seconds by the world's clock, as long as a whole search may.
    pub async fn start_with_slow_statements(&self, part: &'static str) -> Instance {
        let clock = self.clock.clone();
        self.start_with_listener(move |sql| {
            if sql.text().contains(part) {
                clock.shift(jiff::SignedDuration::from_secs(2));
            }
        })
        .await
    }

    /// `on_statement` hears each statement before it runs.
    pub async fn start_with_listener(&self, on_statement: impl Fn(&Sql) + Send + Sync + 'static) -> Instance {
        let config = self.config();
        let listener = jishi_server::bind(config.listen).unwrap();
        let admin = Client::new(format!("http://{}", listener.local_addr().unwrap())).bearer(ADMIN_TOKEN);
        let app = Arc::new(App::start(config.app, self.clock.clone()).await.unwrap());
        self.statements.record(&app.platform.db, on_statement);
        let (stop, stopped) = oneshot::channel();
        let serving =
            tokio::spawn(jishi::serve(app.clone(), config.http, listener, async { drop(stopped.await) }));
        Instance { app, admin, stop, serving }
    }
}

impl Instance {
    pub async fn stop(self) {
        drop(self.stop);
        self.serving.await.unwrap();
    }
}

impl Deref for Instance {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.admin
    }
}
