//! The abuses of HTTP/2. Each function is the life of one connection.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Bytes;
use h2::client::SendRequest;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::Run;
use super::payloads::{cancelled_probes, http2_probes, unknown_frames};

impl Run {
    async fn connect(&self) -> Result<TcpStream> {
        Ok(TcpStream::connect((Ipv4Addr::LOCALHOST, self.plan.port)).await?)
    }

    pub(super) async fn stall_http2(self: Arc<Self>) -> Result<()> {
        let stream = self.connect().await?;
        let (mut client, connection) = h2::client::handshake(stream).await?;
        let connection = tokio::spawn(connection);
        let url = format!("http://localhost/v1/posts/{}", self.plan.post);
        let mut unread = Vec::new();
        for _ in 0..200 {
            client = client.ready().await?;
            unread.push(client.send_request(axum::http::Request::get(&url).body(())?, true)?);
        }
        Ok(connection.await??)
    }

    pub(super) async fn flood_http2(self: Arc<Self>) -> Result<()> {
        let stream = self.connect().await?;
        let (client, connection) = h2::client::handshake(stream).await?;
        let streams = (0..200).map(|_| self.clone().keep_listing_regions(client.clone()));
        let _streams = JoinSet::from_iter(streams);
        Ok(connection.await?)
    }

    async fn keep_listing_regions(self: Arc<Self>, mut client: SendRequest<Bytes>) -> Result<()> {
        loop {
            client = client.ready().await?;
            let request = axum::http::Request::get("http://localhost/v1/regions").body(())?;
            let (head, mut body) = client.send_request(request, true)?.0.await?.into_parts();
            while let Some(chunk) = body.data().await {
                body.flow_control().release_capacity(chunk?.len())?;
            }
            *self.answers.lock().entry(head.status.as_u16()).or_default() += 1;
        }
    }

    pub(super) async fn burst_http2(self: Arc<Self>) -> Result<()> {
        let mut stream = self.connect().await?;
        stream.write_all(&http2_probes(200)).await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
        Ok(())
    }

    /// h2 closes a connection that has over 20 cancelled requests waiting, so they go in smaller batches.
    pub(super) async fn cancel_requests(self: Arc<Self>) -> Result<()> {
        const BATCH: u32 = 15;
        let mut stream = self.connect().await?;
        stream.set_nodelay(true)?;
        stream.write_all(&http2_probes(1)).await?;
        let mut next = 1;
        loop {
            stream.write_all(&cancelled_probes(next..next + BATCH)).await?;
            next += BATCH;
            sleep(Duration::from_millis(10)).await;
        }
    }

    pub(super) async fn send_unknown_frames(self: Arc<Self>) -> Result<()> {
        let mut stream = self.connect().await?;
        stream.write_all(&http2_probes(1)).await?;
        let frames = unknown_frames();
        loop {
            stream.write_all(&frames).await?;
        }
    }

    pub(super) async fn save_over_http2(self: Arc<Self>, body: Bytes) -> Result<()> {
        let stream = self.connect().await?;
        let (client, connection) = h2::client::handshake(stream).await?;
        let _streams =
            JoinSet::from_iter((0..8).map(|_| self.clone().keep_saving(client.clone(), body.clone())));
        Ok(connection.await?)
    }

    async fn keep_saving(self: Arc<Self>, mut client: SendRequest<Bytes>, body: Bytes) -> Result<()> {
        loop {
            client = client.ready().await?;
            let request = axum::http::Request::post("http://localhost/v1/drafts");
            let request = request.header("authorization", format!("Bearer {}", self.plan.token)).body(())?;
            let (reply, mut sending) = client.send_request(request, false)?;
            sending.send_data(body.clone(), true)?;
            let status = reply.await?.status();
            *self.answers.lock().entry(status.as_u16()).or_default() += 1;
        }
    }
}
