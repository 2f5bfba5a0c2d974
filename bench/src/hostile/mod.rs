//! One caller who takes all that they can, on loopback and for a fixed time. `bench/parts/hostile.sh` measures the
//! others meanwhile.

mod http2;
mod payloads;

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::http::Uri;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use self::payloads::{
    MEGABYTE, blank_webp, long_text, many_tags, noisy_png, request, short_chunks, unfinished,
};
use crate::connection::Connection;

/// Before a connection that the server has closed is opened again.
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, clap::ValueEnum)]
enum Abuse {
    /// Five connections ask 200 times each for the long post, answer pings and read nothing
    StalledHttp2,
    /// 1,000 connections ask for the long post and read nothing
    StalledHttp1,
    /// Saves 100 drafts of 1 MB, and starts five exports
    Exports,
    /// Reads, edits and publishes again a draft and a post of 1 MB, with requests of a few bytes on 64 connections
    LongTexts,
    /// Saves a draft with bodies of 1 MB on 32 connections
    LongSaves,
    /// Publishes a draft of 1 MB that lacks its title, on 64 connections
    FailedPublishes,
    /// Holds 20 unfinished bodies of 7 MB
    LargeBodies,
    /// Holds 1,100 unfinished bodies of 128 KB, without a token
    SmallBodies,
    /// Holds 20 unfinished uploads of 45 MB
    UnfinishedUploads,
    /// Sends 60 tiny WebP files of 52 megapixels at a time
    HugeImages,
    /// Orders and cancels in a loop
    OrderAndCancel,
    /// Searches shops from 40 km outside the city, on 64 connections
    FarSearches,
    /// Lists the regions on 1,000 connections, without a token
    ReadFlood,
    /// The same on 7,400 connections, which is nearly all that one address may open
    WideFlood,
    /// The same on 100 HTTP/2 connections, with 200 streams each
    StreamFlood,
    /// Opens 7,400 HTTP/2 connections that each ask for the health check 200 times at once, and reopens closed ones
    StreamBursts,
    /// Sends long drafts on 2,000 HTTP/2 connections with 8 streams each, faster than they are read
    Http2Bodies,
    /// Starts and cancels requests on 500 HTTP/2 connections, which is known as Rapid Reset
    ResetFlood,
    /// Sends frames that mean nothing on 300 HTTP/2 connections
    FrameFlood,
    /// Sends bodies in chunks of one byte on 3,000 connections, without a token
    ShortChunks,
    /// Asks for the health check, which no bound applies to, on 7,400 connections
    ProbeFlood,
    /// Downloads an image of 9 MB on 256 connections, without a token
    FileFlood,
    /// Fetches the OpenAPI document on 1,000 connections
    DocumentFlood,
    /// Lists 50 drafts, which are not cached, on 1,000 connections
    QueryFlood,
    /// Opens 12,000 connections and asks once on each
    IdleConnections,
    /// Opens 12,000 connections, and sends on each a head that is as long as it may be and never ends
    UnfinishedHeads,
    /// Guesses passwords on 256 connections
    PasswordGuesses,
}

#[derive(clap::Args)]
pub struct Plan {
    port: u16,
    abuse: Abuse,
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..=120))]
    seconds: u64,
    /// A member's
    #[arg(long)]
    token: String,
    /// The id of a post of 1 MB
    #[arg(long)]
    post: u64,
    /// The id of a running sale
    #[arg(long)]
    sale: u64,
}

struct Run {
    plan: Plan,
    /// How often each status was answered.
    answers: Mutex<BTreeMap<u16, u64>>,
}

impl Plan {
    /// Prints how it was answered.
    pub async fn run(self) -> Result<()> {
        let limit = Duration::from_secs(self.seconds);
        let run = Arc::new(Run { plan: self, answers: Mutex::default() });
        if let Ok(outcome) = timeout(limit, run.clone().abuse()).await {
            outcome?;
        }
        println!("{}", json!(*run.answers.lock()));
        Ok(())
    }
}

impl Run {
    async fn abuse(self: Arc<Self>) -> Result<()> {
        let post = format!("GET /v1/posts/{}", self.plan.post);
        let far_away = "GET /v1/shops?latitude=40.4&longitude=116.4&radius_meters=100000";
        match self.plan.abuse {
            Abuse::StalledHttp2 => self.on_connections(5, Self::stall_http2).await,
            Abuse::StalledHttp1 => {
                let requests = Arc::new(self.signed(&post, b"").repeat(8));
                self.on_connections(1000, move |run| run.stall_http1(requests.clone())).await
            }
            Abuse::Exports => self.save_drafts_and_export().await,
            Abuse::LongTexts => self.reuse_long_texts().await,
            Abuse::LongSaves => self.save_long_texts().await,
            Abuse::FailedPublishes => {
                let draft = self.create_long_draft().await?;
                let publish = self.signed(&format!("POST {draft}/publish"), b"");
                self.repeat(64, publish).await
            }
            Abuse::LargeBodies => {
                let request = unfinished(self.signed("POST /v1/drafts", &vec![b' '; 7 * MEGABYTE]));
                self.repeat(20, request).await
            }
            Abuse::SmallBodies => {
                self.repeat(1100, unfinished(request("POST /v1/auth/codes", "", &vec![b' '; 128 * 1024])))
                    .await
            }
            Abuse::UnfinishedUploads => {
                let request = unfinished(self.signed("POST /v1/media", &vec![0; 45 * MEGABYTE]));
                self.repeat(20, request).await
            }
            Abuse::HugeImages => {
                let request = self.signed("POST /v1/media", &blank_webp(7200));
                self.repeat(60, request).await
            }
            Abuse::OrderAndCancel => self.order_and_cancel().await,
            Abuse::FarSearches => self.repeat(64, request(far_away, "", b"")).await,
            Abuse::ReadFlood => self.repeat(1000, request("GET /v1/regions", "", b"")).await,
            Abuse::WideFlood => self.repeat(7400, request("GET /v1/regions", "", b"")).await,
            Abuse::StreamFlood => self.on_connections(100, Self::flood_http2).await,
            Abuse::StreamBursts => self.on_connections(7400, Self::burst_http2).await,
            Abuse::Http2Bodies => {
                let body = Bytes::from(long_text());
                self.on_connections(2000, move |run| run.save_over_http2(body.clone())).await
            }
            Abuse::ResetFlood => self.on_connections(500, Self::cancel_requests).await,
            Abuse::FrameFlood => self.on_connections(300, Self::send_unknown_frames).await,
            Abuse::ShortChunks => self.repeat(3000, short_chunks()).await,
            Abuse::ProbeFlood => self.repeat(7400, request("GET /healthz", "", b"")).await,
            Abuse::FileFlood => self.upload_and_download().await,
            Abuse::DocumentFlood => self.repeat(1000, request("GET /openapi.json", "", b"")).await,
            Abuse::QueryFlood => self.save_drafts_and_list().await,
            Abuse::IdleConnections => {
                let request = Arc::new(request("GET /v1/sections", "", b""));
                self.on_connections(12_000, move |run| run.stall_http1(request.clone())).await
            }
            Abuse::UnfinishedHeads => {
                let head =
                    Arc::new([&b"GET /v1/sections HTTP/1.1\r\nCookie: "[..], &[b'a'; 16_000]].concat());
                self.on_connections(12_000, move |run| run.stall_http1(head.clone())).await
            }
            Abuse::PasswordGuesses => {
                let guess = json!({"username": "root", "password": "not the password"}).to_string();
                self.repeat(256, request("POST /v1/auth/operator-session", "", guess.as_bytes())).await
            }
        }
    }

    fn signed(&self, line: &str, body: &[u8]) -> Vec<u8> {
        request(line, &format!("Authorization: Bearer {}\r\n", self.plan.token), body)
    }

    /// Keeps `count` copies of `work` going. One ends when the server drops its connection.
    async fn on_connections<F: Future<Output = Result<()>> + Send>(
        self: Arc<Self>,
        count: usize,
        work: impl Fn(Arc<Self>) -> F + Clone + Send + 'static,
    ) -> Result<()> {
        let keep_going = |_| {
            let run = self.clone();
            let work = work.clone();
            async move {
                loop {
                    let _ = work(run.clone()).await;
                    sleep(RECONNECT_PAUSE).await;
                }
            }
        };
        JoinSet::<()>::from_iter((0..count).map(keep_going)).join_all().await;
        Ok(())
    }

    async fn ask(&self, connection: &mut Connection, request: &[u8]) -> Result<Value> {
        let reply = connection.ask(request).await?;
        *self.answers.lock().entry(reply.status).or_default() += 1;
        Ok(if reply.body.len() < 4096 {
            serde_json::from_slice(reply.body).unwrap_or_default()
        } else {
            Value::Null
        })
    }

    /// Sends `request` again as soon as it is answered.
    async fn repeat(self: Arc<Self>, connections: usize, request: Vec<u8>) -> Result<()> {
        let request = Arc::new(request);
        self.on_connections(connections, move |run| {
            let request = request.clone();
            async move {
                let mut connection = Connection::open(run.plan.port).await?;
                loop {
                    run.ask(&mut connection, &request).await?;
                }
            }
        })
        .await
    }

    /// With little room in the kernel, so that what is not read stays in the server.
    async fn narrow_stream(&self) -> Result<TcpStream> {
        let socket = TcpSocket::new_v4()?;
        socket.set_recv_buffer_size(4096)?;
        Ok(socket.connect((Ipv4Addr::LOCALHOST, self.plan.port).into()).await?)
    }

    async fn stall_http1(self: Arc<Self>, requests: Arc<Vec<u8>>) -> Result<()> {
        let mut stream = self.narrow_stream().await?;
        stream.write_all(&requests).await?;
        std::future::pending().await
    }

    async fn save_drafts(&self, count: usize, body: &[u8]) -> Result<()> {
        let draft = self.signed("POST /v1/drafts", body);
        let mut connection = Connection::open(self.plan.port).await?;
        for _ in 0..count {
            self.ask(&mut connection, &draft).await?;
        }
        Ok(())
    }

    async fn save_drafts_and_export(self: Arc<Self>) -> Result<()> {
        self.save_drafts(100, &long_text()).await?;
        let export = self.signed("GET /v1/members/me/export", b"");
        self.repeat(5, export).await
    }

    async fn save_drafts_and_list(self: Arc<Self>) -> Result<()> {
        self.save_drafts(50, b"{}").await?;
        let list = self.signed("GET /v1/drafts?limit=50", b"");
        self.repeat(1000, list).await
    }

    /// Sends one request with the member's token.
    async fn send(&self, line: &str, body: &[u8]) -> Result<Value> {
        self.ask(&mut Connection::open(self.plan.port).await?, &self.signed(line, body)).await
    }

    /// Returns the id of what it creates.
    async fn create(&self, line: &str, body: &[u8]) -> Result<String> {
        let created = self.send(line, body).await?;
        Ok(created["id"].as_str().with_context(|| format!("{line}: {created}"))?.to_owned())
    }

    /// Returns its path.
    async fn create_long_draft(&self) -> Result<String> {
        let draft = format!("/v1/drafts/{}", self.create("POST /v1/drafts", b"{}").await?);
        self.send(&format!("PATCH {draft}"), &many_tags()).await?;
        Ok(draft)
    }

    async fn repeat_all(self: Arc<Self>, connections: usize, requests: &[Vec<u8>]) -> Result<()> {
        let floods = requests.iter().map(|request| self.clone().repeat(connections, request.clone()));
        JoinSet::from_iter(floods).join_all().await.into_iter().collect()
    }

    async fn save_long_texts(self: Arc<Self>) -> Result<()> {
        let save = format!("PATCH {}", self.create_long_draft().await?);
        let requests = [long_text(), many_tags()].map(|body| self.signed(&save, &body));
        self.repeat_all(16, &requests).await
    }

    async fn upload_and_download(self: Arc<Self>) -> Result<()> {
        let upload = self.send("POST /v1/media", &noisy_png(1750)?).await?;
        let url: Uri = upload["url"].as_str().with_context(|| upload.to_string())?.parse()?;
        let path = url.path_and_query().context("an upload's URL has a path")?;
        self.repeat(256, request(&format!("GET {path}"), "", b"")).await
    }

    async fn reuse_long_texts(self: Arc<Self>) -> Result<()> {
        let short_text = json!({"section_id": "3", "title": "长文", "body_text": "待续"}).to_string();
        let draft = format!("/v1/drafts/{}", self.create("POST /v1/drafts", short_text.as_bytes()).await?);
        let published = self.create("POST /v1/drafts", short_text.as_bytes()).await?;
        let publish = format!("POST /v1/drafts/{published}/publish");
        let post = format!("/v1/posts/{}", self.create(&publish, b"").await?);
        for path in [&draft, &post] {
            self.send(&format!("PATCH {path}"), &long_text()).await?;
        }
        let retitle = r#"{"title": "更长的文章"}"#.as_bytes();
        let requests = [
            self.signed(&format!("GET {draft}"), b""),
            self.signed(&format!("PATCH {draft}"), retitle),
            self.signed(&format!("PATCH {post}"), retitle),
            self.signed(&publish, b""),
        ];
        self.repeat_all(16, &requests).await
    }

    async fn order_and_cancel(&self) -> Result<()> {
        let mut connection = Connection::open(self.plan.port).await?;
        let order = self.signed(&format!("POST /v1/sales/{}/orders", self.plan.sale), b"");
        loop {
            if let Some(id) = self.ask(&mut connection, &order).await?.get("id") {
                let cancel = format!("POST /v1/orders/{}/cancel", id.as_str().context("an id is a string")?);
                self.ask(&mut connection, &self.signed(&cancel, b"")).await?;
            }
        }
    }
}
