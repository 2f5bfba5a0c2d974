//! RocketMQ's own protocol, which name servers and brokers speak without a proxy.
//!
//! A frame is its length, the length of a JSON header, that header, and a body.

use std::collections::BTreeMap;

use aws_lc_rs::hmac;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jishi_kernel::Result;
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::brokers::model::broker_error;

pub const SUCCESS: i32 = 0;
const MAX_FRAME_BYTES: u32 = 4 << 20;

type Fields = BTreeMap<&'static str, String>;

/// For RocketMQ's ACL. In ACL 2.0, these are a user's name and password.
#[derive(Clone)]
pub struct AccessKey {
    pub id: String,
    pub secret: String,
}

impl AccessKey {
    /// The signature covers the fields' values in the order of their names, and then the body.
    fn sign(&self, fields: &mut Fields, body: &[u8]) {
        fields.insert("AccessKey", self.id.clone());
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, self.secret.as_bytes());
        let mut signature = hmac::Context::with_key(&key);
        for value in fields.values() {
            signature.update(value.as_bytes());
        }
        signature.update(body);
        fields.insert("Signature", STANDARD.encode(signature.sign()));
    }
}

pub struct Remoting {
    address: String,
    stream: TcpStream,
    access_key: Option<AccessKey>,
    calls: i32,
}

#[derive(Deserialize)]
struct Header {
    code: i32,
    /// Names the request.
    opaque: i32,
    remark: Option<String>,
}

pub struct Response {
    pub code: i32,
    pub body: Vec<u8>,
}

impl Remoting {
    pub async fn connect(address: &str, access_key: Option<AccessKey>) -> Result<Self> {
        let stream =
            TcpStream::connect(address).await.and_then(|stream| stream.set_nodelay(true).map(|()| stream));
        Ok(Self {
            address: address.to_owned(),
            stream: stream.map_err(|error| broker_error(format!("{address}: {error}")))?,
            access_key,
            calls: 0,
        })
    }

    /// An answer whose code is not one of the `accepted` is an error.
    pub async fn call(
        &mut self,
        code: i32,
        mut fields: Fields,
        body: &[u8],
        accepted: &[i32],
    ) -> Result<Response> {
        self.calls = self.calls.wrapping_add(1);
        if let Some(access_key) = &self.access_key {
            access_key.sign(&mut fields, body);
        }
        let header = json!({"code": code, "language": "OTHER", "version": 0, "opaque": self.calls, "flag": 0, "extFields": fields});
        match self.exchange(header.to_string().as_bytes(), body).await {
            Ok((Header { code, opaque, .. }, body)) if opaque == self.calls && accepted.contains(&code) => {
                Ok(Response { code, body })
            }
            Ok((Header { code, remark, .. }, _)) => {
                Err(broker_error(format!("{} answered {code}: {}", self.address, remark.unwrap_or_default())))
            }
            Err(error) => Err(broker_error(format!("{}: {error}", self.address))),
        }
    }

    async fn exchange(&mut self, header: &[u8], body: &[u8]) -> std::io::Result<(Header, Vec<u8>)> {
        let lengths =
            [4 + header.len() + body.len(), header.len()].map(|length| (length as u32).to_be_bytes());
        self.stream.write_all(&[lengths.as_flattened(), header, body].concat()).await?;
        let frame_bytes = self.stream.read_u32().await?;
        let header_bytes = self.stream.read_u32().await?;
        if frame_bytes > MAX_FRAME_BYTES || header_bytes.saturating_add(4) > frame_bytes {
            return Err(std::io::Error::other("it does not speak RocketMQ's remoting protocol"));
        }
        let mut frame = vec![0; frame_bytes as usize - 4];
        self.stream.read_exact(&mut frame).await?;
        let body = frame.split_off(header_bytes as usize);
        Ok((serde_json::from_slice(&frame)?, body))
    }
}
