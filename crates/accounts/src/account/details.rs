//! The secret details of a member, and the patch that changes them.

use jishi_kernel::input::{Field, Line, Problems, Request};
use jishi_platform::db::Columns;
use serde::Serialize;
use utoipa::ToSchema;

use super::rules::{self, Email, LegalId, Phone, Subject};

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, ToSchema, Columns)]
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

#[derive(Clone, Default, Request)]
pub struct DetailsPatch {
    /// A mobile number; without a calling code, of mainland China. No two members share one.
    #[request(example = "+86 138 1234 1234")]
    phone: Field<Phone>,
    email: Field<Email>,
    legal_name: Field<Line<64>>,
    /// The number of an identity card or another document.
    legal_id: Field<LegalId>,
    /// The `sub` of this member's tokens from `jwt_issuer`, if that is not their id.
    subject: Field<Subject>,
}

impl DetailsPatch {
    pub const FIELDS: [&str; 5] = ["phone", "email", "legal_name", "legal_id", "subject"];

    pub(super) fn merge(self, old: &Details, problems: &mut Problems) -> Details {
        Details {
            phone: problems.merge("phone", self.phone, &old.phone),
            email: problems.merge("email", self.email, &old.email),
            legal_name: problems.merge("legal_name", self.legal_name, &old.legal_name),
            legal_id: problems.merge("legal_id", self.legal_id, &old.legal_id),
            subject: problems.merge("subject", self.subject, &old.subject),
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
