//! Errors as gRPC statuses. The `code` of the HTTP problem is the `reason` of an `ErrorInfo`.

use std::collections::HashMap;
use std::time::Duration;

use jishi_kernel::{Error, FieldError, Language, Message};
use jishi_server::{codes, problem};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, FieldViolation, StatusExt};

/// A status travels in a header, and clients refuse one over 8 KB.
const MAX_VIOLATIONS: usize = 10;
const MAX_MESSAGE_BYTES: usize = 300;

pub fn of(error: &Error, language: Language) -> Status {
    let (http, reason) = codes::status_and_code(error);
    let code = match http.as_u16() {
        400 | 413 | 422 => Code::InvalidArgument,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::NotFound,
        409 | 412 => Code::FailedPrecondition,
        410 => Code::OutOfRange,
        429 => Code::ResourceExhausted,
        503 => Code::Unavailable,
        _ => Code::Internal,
    };
    let short = |message: &Message| {
        let text = message.text(language);
        text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)].to_owned()
    };
    let mut details = ErrorDetails::with_error_info(reason, "jishi", HashMap::new());
    match error {
        Error::Invalid(errors) => {
            let violation = |error: &FieldError| FieldViolation {
                reason: error.code.into(),
                ..FieldViolation::new(
                    if error.field == "Idempotency-Key" { "idempotency_key" } else { &error.field },
                    short(&error.message),
                )
            };
            details.set_bad_request(Vec::from_iter(errors.iter().take(MAX_VIOLATIONS).map(violation)));
        }
        Error::RateLimited { retry_after_seconds, .. } => {
            details.set_retry_info(Some(Duration::from_secs(retry_after_seconds.unsigned_abs())));
        }
        _ => {}
    }
    Status::with_error_details(code, short(&problem::message(error)), details)
}
