use crate::import::stored::Stored;

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    pub stored: Option<Stored>,
}

impl Cell {
    pub fn plain(text: impl ToString) -> Self {
        Self { text: text.to_string(), stored: None }
    }
}
