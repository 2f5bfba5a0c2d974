use jishi_platform::outbox::Event;
use serde_json::Value;

/// What is known of one type of event while the program runs.
pub struct EventType {
    /// The CloudEvents type, such as `jishi.order.paid`.
    pub name: &'static str,
    /// Such as `orders/{order_id}`.
    pub subject: &'static str,
    /// The names in its `data`.
    pub fields: &'static [&'static str],
    doc_comment: &'static str,
    parse: fn(&str) -> serde_json::Result<Value>,
}

impl EventType {
    pub(crate) const fn of<E: Event>(
        subject: &'static str,
        fields: &'static [&'static str],
        doc_comment: &'static str,
    ) -> Self {
        Self { name: E::TYPE, subject, fields, doc_comment, parse: parse_as::<E> }
    }

    pub fn description(&self) -> &'static str {
        self.doc_comment.trim()
    }

    /// The data of a stored event, as a subscriber gets it.
    pub fn parse(&self, data_json: &str) -> serde_json::Result<Value> {
        (self.parse)(data_json)
    }
}

fn parse_as<E: Event>(data_json: &str) -> serde_json::Result<Value> {
    serde_json::to_value(serde_json::from_str::<E>(data_json)?)
}
