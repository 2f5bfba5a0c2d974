//! Tencent Cloud's SMS, with the signature TC3-HMAC-SHA256.

use jiff::tz::TimeZone;
use jishi_kernel::Timestamp;
use jishi_platform::outbound::CallError;
use serde_json::{Value, json};

use super::provider::{
    Delivery, ProviderSettings, SignedRequest, Sms, failure, hmac_sha256, parse_reply, sha256_hex, unreadable,
};

const ALGORITHM: &str = "TC3-HMAC-SHA256";
const VERSION: &str = "2021-01-11";
const SERVICE: &str = "sms";
const CONTENT_TYPE: &str = "application/json";
const SIGNED_HEADERS: &str = "content-type;host";

pub fn send_request(
    settings: &ProviderSettings,
    app_id: &str,
    region: &str,
    sms: &Sms,
    now: Timestamp,
) -> SignedRequest {
    let body = json!({
        "PhoneNumberSet": [sms.phone],
        "SignName": settings.sign_name,
        "SmsSdkAppId": app_id,
        "TemplateId": settings.template_id,
        "TemplateParamSet": Vec::from_iter(settings.template_params.iter().map(|param| sms.value_of(*param))),
    });
    sign(settings, region, "SendSms", &body, now)
}

/// An error is that of the whole request, or that of its one phone.
pub fn read_delivery(status: u16, body: &[u8]) -> Result<Delivery, CallError> {
    let reply = &parse_reply(body)["Response"];
    let code = reply["Error"]["Code"].as_str().or(reply["SendStatusSet"][0]["Code"].as_str());
    match code.ok_or_else(|| unreadable(status))? {
        "Ok" => Ok(Delivery::Accepted),
        "InvalidParameterValue.IncorrectPhoneNumber" => Ok(Delivery::BadPhone),
        "LimitExceeded.PhoneNumberThirtySecondLimit"
        | "LimitExceeded.PhoneNumberOneHourLimit"
        | "LimitExceeded.PhoneNumberDailyLimit" => Ok(Delivery::TooOften),
        code => Err(failure(code, status >= 500 || code.starts_with("InternalError"))),
    }
}

pub fn template_request(settings: &ProviderSettings, region: &str, now: Timestamp) -> SignedRequest {
    let ids = Vec::from_iter(settings.template_id.parse::<u64>());
    sign(settings, region, "DescribeSmsTemplateList", &json!({"International": 0, "TemplateIdSet": ids}), now)
}

/// Whether the template is approved.
pub fn read_template(status: u16, body: &[u8]) -> Result<bool, CallError> {
    let reply = &parse_reply(body)["Response"];
    if let Some(code) = reply["Error"]["Code"].as_str() {
        return Err(failure(code, false));
    }
    let templates = reply["DescribeTemplateStatusSet"].as_array().ok_or_else(|| unreadable(status))?;
    Ok(templates.iter().any(|template| template["StatusCode"] == 0))
}

fn sign(
    settings: &ProviderSettings,
    region: &str,
    action: &str,
    body: &Value,
    now: Timestamp,
) -> SignedRequest {
    let body = body.to_string();
    let host = settings.host();
    let lines = format!("content-type:{CONTENT_TYPE}\nhost:{host}\n");
    let canonical = format!("POST\n/\n\n{lines}\n{SIGNED_HEADERS}\n{}", sha256_hex(&body));
    let seconds = now.as_seconds();
    let day = now.date_in(&TimeZone::UTC).to_string();
    let scope = format!("{day}/{SERVICE}/tc3_request");
    let mut key = format!("TC3{}", settings.secret_key).into_bytes();
    for part in [day.as_str(), SERVICE, "tc3_request"] {
        key = hmac_sha256(&key, part);
    }
    let signature = hex::encode(hmac_sha256(
        &key,
        &format!("{ALGORITHM}\n{seconds}\n{scope}\n{}", sha256_hex(&canonical)),
    ));
    let credential = format!("{}/{scope}", settings.access_key);
    let authorization =
        format!("{ALGORITHM} Credential={credential}, SignedHeaders={SIGNED_HEADERS}, Signature={signature}");
    let headers = vec![
        ("authorization", authorization),
        ("content-type", CONTENT_TYPE.to_owned()),
        ("host", host.to_owned()),
        ("x-tc-action", action.to_owned()),
        ("x-tc-region", region.to_owned()),
        ("x-tc-timestamp", seconds.to_string()),
        ("x-tc-version", VERSION.to_owned()),
    ];
    SignedRequest { query: String::new(), headers, body }
}

#[cfg(test)]
mod tests {
    use super::super::provider::Provider;
    use super::super::provider::examples::{NOW, SMS, assert_same_as_sdk, settings};
    use super::*;

    #[test]
    fn requests_are_signed_as_by_tencents_own_sdk() {
        let app_id = "1400006666";
        let region = "ap-guangzhou";
        let settings =
            settings(Provider::Tencent { app_id: app_id.into(), region: region.into() }, "1234567");
        assert_same_as_sdk("tencent_send", send_request(&settings, app_id, region, &SMS, NOW));
        assert_same_as_sdk("tencent_template", template_request(&settings, region, NOW));
    }
}
