//! What the codes of `wx.login` and of the phone button stand for.

use jishi_kernel::boxed;
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Api;
use crate::error::{Result, WechatError};
use crate::transport::target;

/// Invalid, used, missing, and expired.
const BAD_CODES: [&str; 4] = ["40029", "40163", "41008", "42003"];
const RISKY_USER: &str = "40226";

/// The reply also has a `session_key`. Nothing needs it, so it is not read.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Identity {
    pub openid: String,
    /// If the mini-program is bound to an account of the Open Platform.
    pub unionid: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PhoneNumber {
    /// Such as `86`.
    pub country_code: String,
    /// Without the country's code.
    pub pure_phone_number: String,
}

#[derive(Deserialize)]
struct PhoneReply {
    phone_info: PhoneInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PhoneInfo {
    /// It has been sent both as text and as a number.
    country_code: serde_json::Value,
    pure_phone_number: String,
}

#[boxed]
impl Api {
    /// A code works once, for five minutes.
    pub async fn code_to_session(&self, code: &str) -> Result<Identity> {
        let secret = &self.settings.secret;
        let query = [
            ("appid", self.app_id()),
            ("secret", secret.expose()),
            ("js_code", code),
            ("grant_type", "authorization_code"),
        ];
        let request = self.transport.request(Method::GET, &target("/sns/jscode2session", &query));
        let identity = self.send(request, secret).await.map_err(classify).and_then(|identity: Identity| {
            if identity.openid.is_empty() {
                return Err(WechatError::unreadable());
            }
            // An empty one must not join the accounts of strangers.
            Ok(Identity { unionid: identity.unionid.filter(|unionid| !unionid.is_empty()), ..identity })
        });
        self.health.record("sign_in", identity)
    }

    /// A code works once, for five minutes.
    pub async fn phone_number(&self, code: &str) -> Result<PhoneNumber> {
        let reply = self.post("/wxa/business/getuserphonenumber", &json!({"code": code})).await;
        let PhoneReply { phone_info } = self.health.record("phone_number", reply.map_err(classify))?;
        let country_code = phone_info.country_code.to_string().trim_matches('"').to_owned();
        Ok(PhoneNumber { country_code, pure_phone_number: phone_info.pure_phone_number })
    }
}

fn classify(error: WechatError) -> WechatError {
    if error.is(&BAD_CODES) {
        WechatError::BadCode
    } else if error.is(&[RISKY_USER]) {
        WechatError::BlockedUser
    } else {
        error
    }
}
