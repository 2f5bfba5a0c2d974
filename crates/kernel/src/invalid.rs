/// Why a value was refused, before it is known under which field.
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid {
    pub code: &'static str,
    pub message: String,
}

impl Invalid {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn wrong_type(expected: &str) -> Self {
        Self::new("wrong_type", format!("must be {expected}"))
    }

    pub fn unknown_field() -> Self {
        Self::new("unknown_field", "is not accepted here")
    }

    pub fn required() -> Self {
        Self::new("required", "is required")
    }
}
