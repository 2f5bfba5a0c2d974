//! One connection to a Kafka broker, with one request at a time. A frame is its length, a header and a body.

use bytes::{Bytes, BytesMut};
use jishi_kernel::Result;
use kafka_protocol::messages::{ApiKey, RequestHeader, ResponseHeader};
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, StrBytes};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;

use super::settings::KafkaSettings;
use crate::brokers::model::broker_error;

const MAX_FRAME_BYTES: u32 = 16 << 20;

trait Transport: AsyncRead + AsyncWrite + Unpin + Send + Sync {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Transport for T {}

pub struct Connection {
    address: String,
    transport: Box<dyn Transport>,
    correlation_id: i32,
}

impl Connection {
    pub async fn open(address: &str, settings: &KafkaSettings) -> Result<Self> {
        let transport =
            connect(address, settings).await.map_err(|error| broker_error(format!("{address}: {error}")))?;
        Ok(Self { address: address.to_owned(), transport, correlation_id: 0 })
    }

    pub async fn call<Request, Response>(
        &mut self,
        api: ApiKey,
        version: i16,
        request: &Request,
    ) -> Result<Response>
    where
        Request: Encodable + HeaderVersion + Sync,
        Response: Decodable + HeaderVersion,
    {
        self.correlation_id = self.correlation_id.wrapping_add(1);
        let header = RequestHeader::default()
            .with_request_api_key(api as i16)
            .with_request_api_version(version)
            .with_correlation_id(self.correlation_id)
            .with_client_id(Some(StrBytes::from_static_str("jishi")));
        let mut frame = BytesMut::new();
        header.encode(&mut frame, Request::header_version(version)).map_err(broker_error)?;
        request.encode(&mut frame, version).map_err(broker_error)?;

        // A broker that expects TLS or SASL just hangs up.
        let mut answer = self.exchange(&frame).await.map_err(|error| {
            broker_error(format!(
                "{}: {error}; if this lasts, check kafka_tls and kafka_username",
                self.address
            ))
        })?;
        let header =
            ResponseHeader::decode(&mut answer, Response::header_version(version)).map_err(broker_error)?;
        if header.correlation_id != self.correlation_id {
            return Err(broker_error(format!("{} answered another request", self.address)));
        }
        Response::decode(&mut answer, version).map_err(broker_error)
    }

    async fn exchange(&mut self, frame: &[u8]) -> std::io::Result<Bytes> {
        self.transport.write_all(&[&(frame.len() as u32).to_be_bytes()[..], frame].concat()).await?;
        self.transport.flush().await?;
        let length = self.transport.read_u32().await?;
        if length > MAX_FRAME_BYTES {
            return Err(std::io::Error::other("its answer is not in Kafka's protocol"));
        }
        let mut answer = vec![0; length as usize];
        self.transport.read_exact(&mut answer).await?;
        Ok(answer.into())
    }
}

async fn connect(address: &str, settings: &KafkaSettings) -> std::io::Result<Box<dyn Transport>> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    match &settings.tls {
        Some(tls) => Ok(Box::new(tls.connect(address, stream).await?)),
        None => Ok(Box::new(stream)),
    }
}
