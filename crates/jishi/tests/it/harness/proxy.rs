//! A network between Jishi and MySQL that breaks at a chosen moment.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    /// The server never hears the `COMMIT`.
    BeforeCommit,
    /// The server commits, and its answer is lost.
    AfterCommit,
}

/// Breaks one connection: the first to commit after it has prepared a given statement.
#[derive(Clone)]
pub struct Proxy {
    statement: &'static str,
    pending: Arc<Mutex<Option<Cut>>>,
}

impl Proxy {
    /// Whatever the world starts from now on goes through it.
    pub async fn install(world: &mut World, statement: &'static str, cut: Cut) -> Self {
        let mut url = Url::parse(world.variable("JISHI_DATABASE_URL")).unwrap();
        let server_port = url.port().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        world.set("JISHI_DATABASE_URL", url.as_str());
        let proxy = Self { statement, pending: Arc::new(Some(cut).into()) };
        let accepting = proxy.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(accepting.clone().relay(client, server_port));
            }
        });
        proxy
    }

    pub fn has_cut(&self) -> bool {
        self.pending.lock().is_none()
    }

    async fn relay(self, mut client: TcpStream, server_port: u16) -> std::io::Result<()> {
        let mut server = TcpStream::connect(("127.0.0.1", server_port)).await?;
        let mut request = vec![0; 65_536];
        let mut answer = vec![0; 65_536];
        let mut is_marked = false;
        let mut cut = None;
        loop {
            tokio::select! {
                count = client.read(&mut request) => {
                    let bytes = &request[..count?];
                    is_marked |= String::from_utf8_lossy(bytes).contains(self.statement);
                    if is_marked && bytes.ends_with(b"COMMIT") {
                        cut = self.pending.lock().take();
                    }
                    if bytes.is_empty() || cut == Some(Cut::BeforeCommit) {
                        return Ok(());
                    }
                    server.write_all(bytes).await?;
                }
                count = server.read(&mut answer) => {
                    let bytes = &answer[..count?];
                    if bytes.is_empty() || cut.is_some() {
                        return Ok(());
                    }
                    client.write_all(bytes).await?;
                }
            }
        }
    }
}
