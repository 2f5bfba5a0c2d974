//! A message that is stored now, and shown later in its reader's language.

use jishi_kernel::{Language, Message, text};
use serde::{Deserialize, Serialize};

/// Stored as `{"en": …, "zh": …}`. A plain string, which release 0.1 stored, is read as the text in both languages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredForm")]
pub struct StoredMessage {
    en: String,
    zh: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredForm {
    BothLanguages { en: String, zh: String },
    EnglishOnly(String),
}

impl StoredMessage {
    /// Keeps at most `max_chars` of each text.
    pub fn new(message: &Message, max_chars: usize) -> Self {
        let text = |language| text::truncate(message.text(language), max_chars).to_owned();
        Self { en: text(Language::English), zh: text(Language::Chinese) }
    }

    pub fn text(&self, language: Language) -> &str {
        match language {
            Language::English => &self.en,
            Language::Chinese => &self.zh,
        }
    }
}

impl From<StoredForm> for StoredMessage {
    fn from(form: StoredForm) -> Self {
        match form {
            StoredForm::BothLanguages { en, zh } => Self { en, zh },
            StoredForm::EnglishOnly(en) => Self { zh: en.clone(), en },
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn both_languages_are_stored_and_a_plain_string_is_still_read() {
        let stored = json!(StoredMessage::new(&crate::errors::no_job().message(), 7));
        let read: StoredMessage = serde_json::from_value(stored).unwrap();
        assert_eq!(read.text(Language::English), "no such");
        assert_eq!(read.text(Language::Chinese), "任务不存在");

        let old: StoredMessage = serde_json::from_value(json!("no such job")).unwrap();
        assert_eq!(old.text(Language::Chinese), "no such job");
    }
}
