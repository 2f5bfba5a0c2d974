use crate::{Error, Result};

/// The versions that a writer believes a resource to be at.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Precondition {
    #[default]
    Any,
    OneOf(Vec<i64>),
}

impl Precondition {
    pub fn check(&self, current: i64) -> Result<()> {
        match self {
            Self::OneOf(versions) if !versions.contains(&current) => Err(Error::VersionConflict { current }),
            _ => Ok(()),
        }
    }
}
