//! Typed ids: positive 64-bit integers inside, decimal strings on the wire.

use std::fmt::Display;
use std::hash::Hash;

use serde_json::Value;

use crate::input::{Invalid, MAX_SAFE_INTEGER};

/// What every id type can do. Declare one with [`id_type!`](crate::id_type).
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
                return Err(Invalid::new(
                    "imprecise_id",
                    "send ids of 2^53 and above as strings: a JSON number that large may have been rounded",
                ));
            }
            Value::Number(number) => number.as_i64().filter(|n| *n > 0).map(Self::new),
            _ => None,
        }
        .ok_or_else(|| Invalid::new("not_an_id", "must be a whole number from 1 to 9223372036854775807"))
    }
}

/// Reads ASCII digits and nothing else, so that `+1` and `1` cannot name the same thing.
pub fn parse_id(text: &str) -> Option<i64> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?.filter(|id| *id > 0)
}

/// Declares an id newtype. The calling crate needs `serde`, `serde_json` and `utoipa`.
#[macro_export]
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

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
                to.collect_str(self)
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

id_type! {
    /// A member's id, as a decimal string.
    MemberId
}

id_type! {
    /// An operator's id, as a decimal string.
    OperatorId
}

id_type! {
    /// A service key's id, as a decimal string.
    KeyId
}

id_type! {
    /// A shop's id, as a decimal string.
    ShopId
}

id_type! {
    /// An order's id, as a decimal string.
    OrderId
}

id_type! {
    /// A payment's id, as a decimal string.
    PaymentId
}

id_type! {
    /// A sale's id, as a decimal string.
    SaleId
}

id_type! {
    /// A post's id, as a decimal string.
    PostId
}

id_type! {
    /// A comment's id, as a decimal string.
    CommentId
}

id_type! {
    /// A section's id, as a decimal string.
    SectionId
}

id_type! {
    /// A report's id, as a decimal string.
    ReportId
}

id_type! {
    /// A ledger entry's id, as a decimal string.
    EntryId
}

id_type! {
    /// An upload's id, as a decimal string.
    MediaId
}

id_type! {
    /// A sink's id, as a decimal string.
    SinkId
}

id_type! {
    /// A bulk edit's id, as a decimal string.
    BulkEditId
}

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
