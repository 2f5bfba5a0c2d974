//! Aliyun's Short Message Service, with the signature ACS3-HMAC-SHA256.

use jishi_kernel::Timestamp;
use jishi_platform::outbound::CallError;
use serde_json::Value;

use super::provider::{
    Delivery, ProviderSettings, SignedRequest, Sms, failure, hmac_sha256, parse_reply, sha256_hex, unreadable,
};

const ALGORITHM: &str = "ACS3-HMAC-SHA256";
const VERSION: &str = "2017-05-25";

pub fn send_request(settings: &ProviderSettings, sms: &Sms, now: Timestamp, nonce: &str) -> SignedRequest {
    let values = settings.template_params.iter().map(|param| (param.name(), sms.value_of(*param)));
    let values = Value::from_iter(values).to_string();
    let params = [
        // The calling code without a plus is the one form that it takes for every country.
        ("PhoneNumbers", sms.phone.trim_start_matches('+')),
        ("SignName", &settings.sign_name),
        ("TemplateCode", &settings.template_id),
        ("TemplateParam", &values),
    ];
    sign(settings, "SendSms", &params, now, nonce)
}

pub fn read_delivery(status: u16, body: &[u8]) -> Result<Delivery, CallError> {
    match parse_reply(body)["Code"].as_str().ok_or_else(|| unreadable(status))? {
        "OK" => Ok(Delivery::Accepted),
        "isv.MOBILE_NUMBER_ILLEGAL" => Ok(Delivery::BadPhone),
        "isv.BUSINESS_LIMIT_CONTROL" => Ok(Delivery::TooOften),
        code => Err(failure(code, status >= 500 || code == "isp.SYSTEM_ERROR")),
    }
}

pub fn template_request(settings: &ProviderSettings, now: Timestamp, nonce: &str) -> SignedRequest {
    sign(settings, "GetSmsTemplate", &[("TemplateCode", &settings.template_id)], now, nonce)
}

/// Whether the template is approved.
pub fn read_template(status: u16, body: &[u8]) -> Result<bool, CallError> {
    let reply = parse_reply(body);
    match reply["Code"].as_str().ok_or_else(|| unreadable(status))? {
        "OK" => Ok(reply["TemplateStatus"] == "1" || reply["TemplateStatus"] == 1),
        code => Err(failure(code, false)),
    }
}

/// `params` must be in the order of their names.
fn sign(
    settings: &ProviderSettings,
    action: &str,
    params: &[(&str, &str)],
    now: Timestamp,
    nonce: &str,
) -> SignedRequest {
    let query =
        Vec::from_iter(params.iter().map(|(name, value)| format!("{name}={}", encode(value)))).join("&");
    let body_hash = sha256_hex("");
    // In the order of their names.
    let mut headers = vec![
        ("accept", "application/json".to_owned()),
        ("host", settings.host().to_owned()),
        ("x-acs-action", action.to_owned()),
        ("x-acs-content-sha256", body_hash.clone()),
        ("x-acs-date", format!("{:.0}", jiff::Timestamp::from(now))),
        ("x-acs-signature-nonce", nonce.to_owned()),
        ("x-acs-version", VERSION.to_owned()),
    ];
    let lines = String::from_iter(headers.iter().map(|(name, value)| format!("{name}:{value}\n")));
    let names = Vec::from_iter(headers.iter().map(|(name, _)| *name)).join(";");
    let canonical = format!("POST\n/\n{query}\n{lines}\n{names}\n{body_hash}");
    let to_sign = format!("{ALGORITHM}\n{}", sha256_hex(&canonical));
    let signature = hex::encode(hmac_sha256(settings.secret_key.as_bytes(), &to_sign));
    let access_key = &settings.access_key;
    headers.push((
        "authorization",
        format!("{ALGORITHM} Credential={access_key},SignedHeaders={names},Signature={signature}"),
    ));
    SignedRequest { query, headers, body: String::new() }
}

/// As RFC 3986 does. A form's encoding differs for a space, `*` and `~`.
fn encode(text: &str) -> String {
    let encode_byte = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encode_byte).collect()
}

#[cfg(test)]
mod tests {
    use super::super::provider::Provider;
    use super::super::provider::examples::{NOW, SMS, assert_same_as_sdk, settings};
    use super::*;

    #[test]
    fn requests_are_signed_as_by_aliyuns_own_sdk() {
        let settings = settings(Provider::Aliyun, "SMS_1234567");
        assert_same_as_sdk("aliyun_send", send_request(&settings, &SMS, NOW, "the-nonce"));
        assert_same_as_sdk("aliyun_template", template_request(&settings, NOW, "the-nonce"));
    }
}
