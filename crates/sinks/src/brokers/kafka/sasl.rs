//! Signing in to a Kafka broker.

use jishi_kernel::Result;
use kafka_protocol::messages::{
    ApiKey, SaslAuthenticateRequest, SaslAuthenticateResponse, SaslHandshakeRequest, SaslHandshakeResponse,
};
use kafka_protocol::protocol::StrBytes;
use rsasl::prelude::{Mechname, SASLClient, SASLConfig};

use super::connection::Connection;
use super::settings::Sasl;
use crate::brokers::model::broker_error;

const HANDSHAKE_VERSION: i16 = 1;
const AUTHENTICATE_VERSION: i16 = 0;

impl Sasl {
    pub(super) async fn authenticate(&self, connection: &mut Connection) -> Result<()> {
        let name: &'static str = self.mechanism.into();
        let handshake = SaslHandshakeRequest::default().with_mechanism(StrBytes::from_static_str(name));
        let answer: SaslHandshakeResponse =
            connection.call(ApiKey::SaslHandshake, HANDSHAKE_VERSION, &handshake).await?;
        if answer.error_code != 0 {
            let offered: Vec<_> = answer.mechanisms.iter().map(StrBytes::as_str).collect();
            return Err(broker_error(format!(
                "Kafka does not take {name} here, but {offered:?}; check kafka_sasl_mechanism"
            )));
        }

        let config = SASLConfig::with_credentials(None, self.username.clone(), self.password.clone())
            .map_err(broker_error)?;
        let mechanism = Mechname::parse(name.as_bytes()).map_err(broker_error)?;
        let mut session = SASLClient::new(config).start_suggested(&[mechanism]).map_err(broker_error)?;
        let mut challenge = None;
        loop {
            let mut reply = Vec::new();
            let state = session.step(challenge.as_deref(), &mut reply).map_err(broker_error)?;
            if state.has_sent_message() {
                let request = SaslAuthenticateRequest::default().with_auth_bytes(reply.into());
                let answer: SaslAuthenticateResponse =
                    connection.call(ApiKey::SaslAuthenticate, AUTHENTICATE_VERSION, &request).await?;
                if answer.error_code != 0 {
                    let cause = answer.error_message.unwrap_or_default();
                    return Err(broker_error(format!(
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
