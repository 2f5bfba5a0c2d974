//! The TCP side: listening, and closing so that the last reply arrives.

use std::io::{IoSlice, Result, Write};
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use jishi_platform::fair::Bandwidth;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::read_turns::ReadTurns;

/// It is large, because the buyers of a flash sale connect all at once.
const BACKLOG: u32 = 4096;
/// Without it the kernel takes up to 4 MB for each client that does not read, and no budget sees them.
#[cfg(target_os = "linux")]
const MAX_UNSENT_IN_KERNEL_BYTES: u32 = 32 * 1024;
/// The two times are nginx's own for a lingering close.
const LINGER_TIMEOUT: Duration = Duration::from_secs(30);
const LINGER_IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// The size of the largest upload, which is the console's import.
const MAX_LINGER_BYTES: usize = 256 << 20;
const LINGER_BUFFER_BYTES: usize = 16 * 1024;
const LINGER_STEP_BYTES: usize = 512 * 1024;
/// Up to this size, copying a reply's head and body together costs less than the kernel's `writev` adds to a `send`.
const MAX_JOINED_BYTES: usize = 2048;

static DISCARDING: Bandwidth = Bandwidth::new("refused bodies");

pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // So that a restart need not wait for the old connections to time out.
    #[cfg(unix)]
    socket.set_reuseaddr(true)?;
    // Connections inherit it. Some sandboxes lack the option, and work without it.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&socket).set_tcp_notsent_lowat(MAX_UNSENT_IN_KERNEL_BYTES);
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Closing a socket with unread input sends a reset, which can destroy the reply before the client has read it.
/// So this stops sending, and discards what still arrives until the client closes too.
pub async fn close_lingering(mut stream: TcpStream, expects_input: bool) {
    if !expects_input && !matches!(stream.try_read(&mut [0]), Ok(1)) {
        return;
    }
    let _ = stream.shutdown().await;
    let discarding = async {
        let mut buffer = vec![0; LINGER_BUFFER_BYTES];
        let mut discarded = 0;
        while discarded < MAX_LINGER_BYTES
            && let Ok(Ok(count @ 1..)) = timeout(LINGER_IDLE_TIMEOUT, stream.read(&mut buffer)).await
        {
            let begins_a_step = discarded % LINGER_STEP_BYTES + count >= LINGER_STEP_BYTES;
            if begins_a_step && DISCARDING.wait_for(LINGER_STEP_BYTES).await.is_err() {
                return;
            }
            discarded += count;
        }
    };
    let _ = timeout(LINGER_TIMEOUT, discarding).await;
}

/// A stream that is sent back to its connection when hyper drops it.
pub struct Socket {
    held: Option<(TcpStream, oneshot::Sender<TcpStream>)>,
    turns: ReadTurns,
}

impl Socket {
    pub fn new(stream: TcpStream, turns: ReadTurns) -> (Self, oneshot::Receiver<TcpStream>) {
        let _ = stream.set_nodelay(true);
        let (sender, returned) = oneshot::channel();
        (Self { held: Some((stream, sender)), turns }, returned)
    }

    fn stream(self: Pin<&mut Self>) -> Pin<&mut TcpStream> {
        let (stream, _) = self.get_mut().held.as_mut().expect("only the drop takes it");
        Pin::new(stream)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Some((stream, sender)) = self.held.take() {
            let _ = sender.send(stream);
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<Result<()>> {
        ready!(self.turns.poll_turn(cx))?;
        let room = buffer.remaining();
        ready!(self.as_mut().stream().poll_read(cx, buffer))?;
        self.turns.count(room - buffer.remaining());
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<Result<usize>> {
        self.stream().poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<Result<usize>> {
        if slices.iter().map(|slice| slice.len()).sum::<usize>() > MAX_JOINED_BYTES {
            return self.stream().poll_write_vectored(cx, slices);
        }
        let mut joined = [0; MAX_JOINED_BYTES];
        let length = Write::write_vectored(&mut &mut joined[..], slices)?;
        self.stream().poll_write(cx, &joined[..length])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.stream().poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<()>> {
        self.stream().poll_shutdown(cx)
    }
}
