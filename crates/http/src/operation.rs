//! A route's entry in the OpenAPI document, collected from the types of its handler.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use jishi_kernel::input::{Components, reference, reference_to_name};
use serde_json::{Value, json};
use utoipa::ToSchema;

pub const JSON: &str = "application/json";

/// An argument of a handler. It adds what it reads from the request to the operation.
pub trait Input {
    fn describe(operation: &mut Operation);
}

impl Input for crate::State {
    fn describe(_: &mut Operation) {}
}

/// The return type of a handler. It adds each of its successful replies to the operation.
pub trait Output {
    fn describe(operation: &mut Operation);
}

impl<T: Output, E> Output for Result<T, E> {
    fn describe(operation: &mut Operation) {
        T::describe(operation);
    }
}

#[derive(Default)]
pub struct Operation {
    pub path: &'static str,
    pub id: &'static str,
    pub tag: &'static str,
    pub summary: String,
    pub description: String,
    pub security: Option<Value>,
    pub parameters: Vec<Value>,
    pub request_body: Option<Value>,
    pub responses: BTreeMap<u16, Value>,
    pub request_schemas: Vec<AddSchema>,
    pub reply_schemas: Vec<AddSchema>,
}

/// Adds a type's schema and those that it refers to. That is slow, so it waits until the document is built.
pub type AddSchema = fn(&mut Components) -> Value;

impl Operation {
    /// The first paragraph of the doc comment is the summary, and the rest is the description.
    pub fn new(path: &'static str, id: &'static str, doc_lines: &[&str]) -> Self {
        let doc = Vec::from_iter(doc_lines.iter().map(|line| line.trim())).join("\n");
        let (summary, description) = doc.split_once("\n\n").unwrap_or((&doc, ""));
        Self { path, id, summary: summary.to_owned(), description: description.to_owned(), ..Self::default() }
    }

    pub fn input<T: Input>(mut self) -> Self {
        T::describe(&mut self);
        self
    }

    pub fn output<T: Output>(mut self) -> Self {
        T::describe(&mut self);
        self
    }

    /// Whether it has a parameter in `place`, which is `path`, `query` or `header`.
    pub fn has_parameter_in(&self, place: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter["in"] == place)
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter["name"] == name)
    }

    /// Describes the placeholder of the path that has this index.
    pub fn add_path_parameter(&mut self, index: usize, description: &str) -> &mut Value {
        let mut names =
            self.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        let name = names.nth(index).expect("the path has a placeholder for each extractor");
        self.parameters.push_mut(json!({
            "name": name, "in": "path", "required": true, "description": description, "schema": {"type": "string"},
        }))
    }

    pub fn add_header_parameter(&mut self, name: &str, description: &str) -> &mut Value {
        self.parameters.push_mut(json!({
            "name": name, "in": "header", "required": false, "description": description, "schema": {"type": "string"},
        }))
    }

    pub fn add_request_body<T: ToSchema>(&mut self, media_type: &str) {
        self.request_schemas.push(reference::<T>);
        self.add_named_request_body(&T::name(), media_type);
    }

    fn add_named_request_body(&mut self, schema_name: &str, media_type: &str) {
        let body = self.request_body.get_or_insert_with(|| json!({"required": true}));
        body["content"][media_type] = json!({"schema": reference_to_name(schema_name)});
    }

    pub fn add_empty_reply(&mut self, status: StatusCode) -> &mut Value {
        self.responses
            .entry(status.as_u16())
            .or_insert_with(|| json!({"description": status.canonical_reason()}))
    }

    pub fn add_text_reply(&mut self, media_type: &str) {
        self.add_empty_reply(StatusCode::OK)["content"][media_type] = json!({"schema": {"type": "string"}});
    }

    pub fn add_reply<T: ToSchema>(&mut self, status: StatusCode, media_type: &str, headers: &[&str]) {
        self.reply_schemas.push(reference::<T>);
        self.add_named_reply(&T::name(), status, media_type, headers);
    }

    fn add_named_reply(&mut self, schema_name: &str, status: StatusCode, media_type: &str, headers: &[&str]) {
        let reply = self.add_empty_reply(status);
        reply["content"][media_type] = json!({"schema": reference_to_name(schema_name)});
        for header in headers {
            reply["headers"][header] = json!({"schema": {"type": "string"}});
        }
    }
}
