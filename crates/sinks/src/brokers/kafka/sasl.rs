//! Signing in to a Kafka broker.

use jishi_kernel::Result;
use kafka_protocol::messages::{
    ApiKey, SaslAuthenticateRequest, SaslAuthenticateResponse, SaslHandshakeRequest, SaslHandshakeResponse,
};
use kafka_protocol::protocol::StrBytes;
use rsasl::prelude::{Mechname, SASLClient, SASLConfig};

use super::connection::Connection;
use crate::brokers::failed;

const HANDSHAKE_VERSION: i16 = 1;
const AUTHENTICATE_VERSION: i16 = 0;

#[derive(Clone, Copy)]
pub enum SaslMechanism {
    Plain,
    ScramSha256,
    ScramSha512,
}

impl SaslMechanism {
    fn name(self) -> &'static str {
        match self {
            Self::Plain => "PLAIN",
            Self::ScramSha256 => "SCRAM-SHA-256",
            Self::ScramSha512 => "SCRAM-SHA-512",
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let all = [Self::Plain, Self::ScramSha256, Self::ScramSha512];
        let found = all.into_iter().find(|mechanism| mechanism.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| "must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512".to_owned())
    }
}

#[derive(Clone)]
pub struct Sasl {
    pub mechanism: SaslMechanism,
    pub username: String,
    pub password: String,
}

impl Sasl {
    pub(super) async fn authenticate(&self, connection: &mut Connection) -> Result<()> {
        let name = self.mechanism.name();
        let handshake = SaslHandshakeRequest::default().with_mechanism(StrBytes::from_static_str(name));
        let answer: SaslHandshakeResponse =
            connection.call(ApiKey::SaslHandshake, HANDSHAKE_VERSION, &handshake).await?;
        if answer.error_code != 0 {
            let offered: Vec<_> = answer.mechanisms.iter().map(StrBytes::as_str).collect();
            return Err(failed(format!(
                "Kafka does not take {name} here, but {offered:?}; check kafka_sasl_mechanism"
            )));
        }

        let config = SASLConfig::with_credentials(None, self.username.clone(), self.password.clone())
            .map_err(failed)?;
        let mechanism = Mechname::parse(name.as_bytes()).map_err(failed)?;
        let mut session = SASLClient::new(config).start_suggested(&[mechanism]).map_err(failed)?;
        let mut challenge = None;
        loop {
            let mut reply = Vec::new();
            let state = session.step(challenge.as_deref(), &mut reply).map_err(failed)?;
            if state.has_sent_message() {
                let request = SaslAuthenticateRequest::default().with_auth_bytes(reply.into());
                let answer: SaslAuthenticateResponse =
                    connection.call(ApiKey::SaslAuthenticate, AUTHENTICATE_VERSION, &request).await?;
                if answer.error_code != 0 {
                    let cause = answer.error_message.unwrap_or_default();
                    return Err(failed(format!(
                        "Kafka refused kafka_username and kafka_password: {}",
                        cause.as_str()
                    )));
                }
                challenge = Some(answer.auth_bytes);
            }
            if state.is_finished() {
                return Ok(());
            }
        }
    }
}
