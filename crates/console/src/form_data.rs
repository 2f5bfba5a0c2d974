//! The names and values of a query string or a posted form.

use std::collections::BTreeMap;

/// The values of a repeated name are joined as lines.
#[derive(Clone, Default)]
pub struct FormData(BTreeMap<String, String>);

impl FormData {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut data = Self::default();
        for (name, value) in form_urlencoded::parse(encoded) {
            let joined = data.0.entry(name.into()).and_modify(|earlier| earlier.push('\n'));
            joined.or_default().push_str(&value);
        }
        data
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    /// What the person entered, without the page's own hidden fields.
    pub fn encode_user_input(&self) -> String {
        let entered = self.0.iter().filter(|(name, _)| !name.starts_with('_') || *name == "_form");
        form_urlencoded::Serializer::new(String::new()).extend_pairs(entered).finish()
    }

    /// `path`, with the values that are not empty as its query.
    pub fn url(&self, path: &str) -> String {
        let given = self.0.iter().filter(|(_, value)| !value.is_empty());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        if query.is_empty() { path.into() } else { format!("{path}?{query}") }
    }
}
