//! What an operator sends with every change: the reason.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use utoipa::{PartialSchema, ToSchema};

use super::field::{Field, Required, Unknown};
use super::json::Nested;
use super::object::read_object;
use super::problems::Problems;
use super::request::{Property, Request, object_schema};
use super::schema::{Components, Schema};
use super::types::Line;

pub type ReasonText = Line<255>;

/// An operator's change to something that exists.
#[derive(Debug)]
pub struct Edit<T: DeserializeOwned> {
    reason: Required<ReasonText>,
    changes: Field<Nested<T>>,
    unknown: Unknown,
}

impl<T: DeserializeOwned> Edit<T> {
    /// The reason and the changes.
    pub fn check(self) -> crate::Result<(String, T)> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.required("reason", self.reason);
        let changes = problems.required("changes", self.changes.required());
        problems.finish_with(|| Some((reason?, changes?.0)))
    }

    fn read(object: &mut Map<String, Value>) -> Self {
        let mut take = |name| object.remove(name).unwrap_or_default();
        Self {
            reason: Required(take("reason").into()),
            changes: take("changes").into(),
            unknown: Unknown::take_from(object),
        }
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Edit<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self::read(&mut read_object(from)?))
    }
}

impl<T: DeserializeOwned + ToSchema> Request for Edit<T> {
    fn take_from(object: &mut Map<String, Value>) -> Self {
        Self::read(object)
    }

    fn properties(components: &mut Components) -> Vec<Property> {
        let mut all = Reason::properties(components);
        all.push(Property::of::<Required<Nested<T>>>("changes", "", components));
        all
    }
}

impl<T: DeserializeOwned + ToSchema> PartialSchema for Edit<T> {
    fn schema() -> Schema {
        object_schema::<Self>("An operator's change to something that exists.", None, false)
    }
}

/// The edit of a `ShopPatch` is a `ShopEdit`.
impl<T: DeserializeOwned + ToSchema> ToSchema for Edit<T> {
    fn name() -> Cow<'static, str> {
        format!("{}Edit", T::name().trim_end_matches("Patch")).into()
    }

    fn schemas(components: &mut Components) {
        Self::properties(components);
    }
}

/// The body of an operator's action that needs nothing but its reason.
#[derive(Debug, jishi_macros::Request)]
pub struct Reason {
    /// Why; kept in the audit record.
    reason: Required<ReasonText>,
    unknown: Unknown,
}

impl Reason {
    pub fn check(self) -> crate::Result<String> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.required("reason", self.reason);
        problems.finish_with(|| reason)
    }
}
