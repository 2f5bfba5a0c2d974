use crate::Message;

/// Why a value was refused, before it is known under which field.
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid {
    pub code: &'static str,
    pub message: Message,
}

impl Invalid {
    /// The same refusal, with its message inside another.
    pub fn reworded(self, wrap: impl FnOnce(Message) -> Message) -> Self {
        Self { code: self.code, message: wrap(self.message) }
    }
}

// SHIM
impl Invalid {
    pub fn new(code: &'static str, message: impl Into<Message>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn wrong_type(expected: &str) -> Self {
        Self::new("wrong_type", format!("must be {expected}"))
    }
}
