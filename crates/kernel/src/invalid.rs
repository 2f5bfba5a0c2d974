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
