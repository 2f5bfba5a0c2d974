//! The secret details of a member, and the patch that changes them.

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::text;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rules;

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct Details {
    /// E.164. Masked, a mainland number has no calling code: `138****1234`.
    #[schema(example = "+8613812341234")]
    pub phone: Option<String>,
    pub email: Option<String>,
    pub legal_name: Option<String>,
    pub legal_id: Option<String>,
    pub subject: Option<String>,
}

/// Which details the account has. A member can set only the phone, by a code; the rest come from your services.
#[derive(Serialize, ToSchema)]
pub struct Verification {
    pub phone: bool,
    pub email: bool,
    /// Both the name and the number.
    pub legal_identity: bool,
}

impl Details {
    pub fn verification(&self) -> Verification {
        let legal_identity = self.legal_name.is_some() && self.legal_id.is_some();
        Verification { phone: self.phone.is_some(), email: self.email.is_some(), legal_identity }
    }

    pub(super) fn masked(&self) -> Self {
        Self {
            phone: self.phone.as_deref().map(rules::mask_phone),
            email: self.email.as_deref().map(rules::mask_email),
            legal_name: self.legal_name.as_deref().map(|name| rules::mask(name, 1, 0)),
            legal_id: self.legal_id.as_deref().map(|number| rules::mask(number, 1, 4)),
            subject: self.subject.as_deref().map(|subject| rules::mask(subject, 2, 4)),
        }
    }

    pub(super) fn handles(&self) -> impl Iterator<Item = Handle> + use<> {
        [self.phone.clone().map(Handle::Phone), self.subject.clone().map(Handle::Subject)]
            .into_iter()
            .flatten()
    }
}

/// A detail by which a member signs in, and which no two members share.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Handle {
    Phone(String),
    Subject(String),
}

impl Handle {
    pub(super) fn field(&self) -> &'static str {
        match self {
            Self::Phone(_) => "phone",
            Self::Subject(_) => "subject",
        }
    }
}

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct DetailsPatch {
    /// A mobile number; without a calling code, of mainland China. No two members share one.
    #[serde(default)]
    #[schema(value_type = Option<String>, example = "+86 138 1234 1234")]
    phone: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 254)]
    email: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 1, max_length = 64)]
    legal_name: Field<String>,
    /// The number of an identity card or another document.
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 5, max_length = 32)]
    legal_id: Field<String>,
    /// The `sub` of this member's tokens from `jwt_issuer`, if that is not their id.
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 1, max_length = 255)]
    subject: Field<String>,
}

impl DetailsPatch {
    pub const FIELDS: [&str; 5] = ["phone", "email", "legal_name", "legal_id", "subject"];

    pub(super) fn merge(self, old: &Details, problems: &mut Problems) -> Details {
        Details {
            phone: problems.merge_with("phone", self.phone, &old.phone, rules::phone),
            email: problems.merge_with("email", self.email, &old.email, rules::email),
            legal_name: problems.merge_with("legal_name", self.legal_name, &old.legal_name, text::line(64)),
            legal_id: problems.merge_with("legal_id", self.legal_id, &old.legal_id, rules::legal_id),
            subject: problems.merge_with("subject", self.subject, &old.subject, rules::subject),
        }
    }

    /// Those of its handles that are well-formed.
    pub(super) fn handles(&self) -> impl Iterator<Item = Handle> + use<> {
        self.clone().merge(&Details::default(), &mut Problems::default()).handles()
    }
}

impl From<Handle> for DetailsPatch {
    fn from(handle: Handle) -> Self {
        match handle {
            Handle::Phone(phone) => Self { phone: Field::Set(phone), ..Self::default() },
            Handle::Subject(subject) => Self { subject: Field::Set(subject), ..Self::default() },
        }
    }
}
