//! Typed ids: positive 64-bit integers inside, decimal strings on the wire.

use std::fmt::Display;
use std::hash::Hash;

use serde_json::Value;

use crate::errors;
use crate::input::{Invalid, MAX_SAFE_INTEGER};

/// What every id type can do. To declare one, add it to [`for_each_id!`](crate::for_each_id).
pub trait Id: Copy + Eq + Ord + Hash + Display + Send + Sync + 'static {
    fn new(raw: i64) -> Self;
    fn get(self) -> i64;

    fn parse(text: &str) -> Option<Self> {
        parse_id(text).map(Self::new)
    }

    fn read_json(value: &Value) -> Result<Self, Invalid> {
        match value {
            Value::String(text) => Self::parse(text),
            Value::Number(number) if number.as_f64().is_some_and(|n| n > MAX_SAFE_INTEGER as f64) => {
                return Err(errors::imprecise_id());
            }
            Value::Number(number) => number.as_i64().filter(|n| *n > 0).map(Self::new),
            _ => None,
        }
        .ok_or_else(errors::not_an_id)
    }
}

/// Reads ASCII digits and nothing else, so that `+1` and `1` cannot name the same thing.
pub fn parse_id(text: &str) -> Option<i64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?.filter(|id| *id > 0)
}

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, utoipa::ToSchema)]
        #[schema(value_type = String, pattern = "^[0-9]{1,19}$", example = "100001")]
        pub struct $name(i64);

        impl $crate::Id for $name {
            fn new(raw: i64) -> Self {
                Self(raw)
            }

            fn get(self) -> i64 {
                self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl $crate::input::FromJson for $name {
            fn from_json(value: serde_json::Value) -> std::result::Result<Self, $crate::input::Invalid> {
                <Self as $crate::Id>::read_json(&value)
            }
        }

        $crate::schema_by_reference!($name);

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                to.serialize_str(itoa::Buffer::new().format(self.0))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                <Self as $crate::Id>::read_json(&serde_json::Value::deserialize(from)?)
                    .map_err(|invalid| serde::de::Error::custom(invalid.message))
            }
        }
    };
}

/// Calls a macro with each id type. The kernel declares them from this list, and the platform makes them columns.
#[macro_export]
macro_rules! for_each_id {
    ($call:ident) => {
        $call!(
            #[doc = "An announcement's id, as a decimal string."]
            AnnouncementId
        );
        $call!(
            #[doc = "An audit record's id, as a decimal string."]
            AuditId
        );
        $call!(
            #[doc = "A banner's id, as a decimal string."]
            BannerId
        );
        $call!(
            #[doc = "A bulk edit's id, as a decimal string."]
            BulkEditId
        );
        $call!(
            #[doc = "A comment's id, as a decimal string."]
            CommentId
        );
        $call!(
            #[doc = "A draft's id, as a decimal string."]
            DraftId
        );
        $call!(
            #[doc = "A ledger entry's id, as a decimal string."]
            EntryId
        );
        $call!(
            #[doc = "A failed delivery's id, as a decimal string."]
            FailureId
        );
        $call!(
            #[doc = "An import's id, as a decimal string."]
            ImportId
        );
        $call!(
            #[doc = "A service key's id, as a decimal string."]
            KeyId
        );
        $call!(
            #[doc = "An upload's id, as a decimal string."]
            MediaId
        );
        $call!(
            #[doc = "A member's id, as a decimal string."]
            MemberId
        );
        $call!(
            #[doc = "A notification's id, as a decimal string."]
            NotificationId
        );
        $call!(
            #[doc = "An operator's id, as a decimal string."]
            OperatorId
        );
        $call!(
            #[doc = "An order's id, as a decimal string."]
            OrderId
        );
        $call!(
            #[doc = "A payment's id, as a decimal string."]
            PaymentId
        );
        $call!(
            #[doc = "A post's id, as a decimal string."]
            PostId
        );
        $call!(
            #[doc = "A report's id, as a decimal string."]
            ReportId
        );
        $call!(
            #[doc = "A sale's id, as a decimal string."]
            SaleId
        );
        $call!(
            #[doc = "A section's id, as a decimal string."]
            SectionId
        );
        $call!(
            #[doc = "The session for which Jishi issued a token."]
            SessionId
        );
        $call!(
            #[doc = "A shop's id, as a decimal string."]
            ShopId
        );
        $call!(
            #[doc = "A sink's id, as a decimal string."]
            SinkId
        );
        $call!(
            #[doc = "A takedown's id, as a decimal string."]
            TakedownId
        );
    };
}

for_each_id!(id_type);

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_id_past_2_to_the_53_survives_as_a_string() {
        let id: MemberId = serde_json::from_value(json!("9007199254740993")).unwrap();
        assert_eq!(json!(id), json!("9007199254740993"));
    }

    #[test]
    fn a_number_is_an_id_only_while_javascript_holds_it_exactly() {
        assert_eq!(MemberId::read_json(&json!(9007199254740991_i64)).unwrap().get(), 9007199254740991);
        assert_eq!(MemberId::read_json(&json!(9007199254740992_i64)).unwrap_err().code, "imprecise_id");
    }

    #[test]
    fn only_positive_digits_are_ids() {
        for text in ["", "0", "-1", "+1", " 1", "1.0", "1e3", "１", "9223372036854775808"] {
            assert_eq!(parse_id(text), None, "{text:?}");
        }
        assert_eq!(parse_id("9223372036854775807"), Some(i64::MAX));
    }
}
