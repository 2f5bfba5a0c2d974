//! Collects the mistakes in a request, so that all are reported at once.
//!
//! Each method runs the check of the field's type. Those that end in `_with` then run one more rule.

use super::field::{Field, FieldType, Required, Unknown};
use crate::invalid::Invalid;
use crate::{Error, FieldError, errors};

/// Keeps the reply small when a body is nothing but wrong keys.
const MAX_REPORTED: usize = 600;

/// The mistakes found in one request so far.
#[derive(Debug, Default)]
pub struct Problems(Vec<FieldError>);

impl Problems {
    /// Starts with the request's unknown keys.
    pub fn new(unknown: &Unknown) -> Self {
        let mut problems = Self::default();
        problems.add_unknown(unknown);
        problems
    }

    pub fn add_unknown(&mut self, unknown: &Unknown) {
        for key in unknown.0.keys() {
            self.add(key, errors::unknown_field());
        }
    }

    pub fn add(&mut self, name: &str, invalid: Invalid) {
        if self.0.len() < MAX_REPORTED {
            self.0.push(FieldError::new(name, invalid));
        }
    }

    /// Takes over the problems of the object at `path`.
    pub fn nest(&mut self, path: &str, inner: Self) {
        for FieldError { field, code, message } in inner.0 {
            self.add(&format!("{path}.{field}"), Invalid { code, message });
        }
    }

    pub fn check<T>(&mut self, name: &str, checked: Result<T, Invalid>) -> Option<T> {
        checked.map_err(|invalid| self.add(name, invalid)).ok()
    }

    pub fn optional<T: FieldType>(&mut self, name: &str, field: Field<T>) -> Option<T::Value> {
        self.optional_with(name, field, Ok)
    }

    pub fn optional_with<T: FieldType, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T::Value) -> Result<U, Invalid>,
    ) -> Option<U> {
        match field {
            Field::Absent | Field::Null => None,
            Field::Set(value) => self.check(name, T::check(value).and_then(rule)),
            Field::Bad(invalid) => self.check(name, Err(invalid)),
        }
    }

    pub fn required<T: FieldType>(&mut self, name: &str, field: Required<T>) -> Option<T::Value> {
        self.required_with(name, field, Ok)
    }

    pub fn required_with<T: FieldType, U>(
        &mut self,
        name: &str,
        Required(field): Required<T>,
        rule: impl FnOnce(T::Value) -> Result<U, Invalid>,
    ) -> Option<U> {
        if matches!(field, Field::Absent | Field::Null) {
            self.add(name, errors::required());
        }
        self.optional_with(name, field, rule)
    }

    /// The value after a merge patch. Only a change is checked, so a value from before a rule existed
    /// blocks no other edit.
    pub fn merge<T: FieldType<Value: Clone + PartialEq>>(
        &mut self,
        name: &str,
        field: Field<T>,
        old: &Option<T::Value>,
    ) -> Option<T::Value> {
        self.merge_with(name, field, old, Ok)
    }

    pub fn merge_with<T: FieldType<Value: Clone + PartialEq>>(
        &mut self,
        name: &str,
        field: Field<T>,
        old: &Option<T::Value>,
        rule: impl FnOnce(T::Value) -> Result<T::Value, Invalid>,
    ) -> Option<T::Value> {
        match field {
            Field::Absent => old.clone(),
            Field::Set(same) if old.as_ref() == Some(&same) => Some(same),
            changed => self.optional_with(name, changed, rule),
        }
    }

    /// The new value, if any, of something that a merge patch cannot clear.
    pub fn replacement<T: FieldType>(&mut self, name: &str, field: Field<T>) -> Option<T::Value> {
        self.replacement_with(name, field, Ok)
    }

    pub fn replacement_with<T: FieldType, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T::Value) -> Result<U, Invalid>,
    ) -> Option<U> {
        if let Field::Null = field {
            self.add(name, errors::cannot_be_cleared());
        }
        self.optional_with(name, field, rule)
    }

    /// `None` if the patch leaves it alone, and `Some(None)` if it clears it.
    pub fn clearable<T: FieldType>(&mut self, name: &str, field: Field<T>) -> Option<Option<T::Value>> {
        self.clearable_with(name, field, Ok)
    }

    pub fn clearable_with<T: FieldType, U>(
        &mut self,
        name: &str,
        field: Field<T>,
        rule: impl FnOnce(T::Value) -> Result<U, Invalid>,
    ) -> Option<Option<U>> {
        (!field.is_absent()).then(|| self.optional_with(name, field, rule))
    }

    pub fn finish(self) -> crate::Result<()> {
        self.finish_with(|| Some(()))
    }

    /// Builds the checked value from the collected fields, which are all `Some` if nothing was refused.
    pub fn finish_with<T>(self, build: impl FnOnce() -> Option<T>) -> crate::Result<T> {
        if !self.0.is_empty() {
            return Err(Error::Invalid(self.0));
        }
        build().ok_or_else(|| Error::internal("a field was missing, yet no problem was recorded"))
    }
}
