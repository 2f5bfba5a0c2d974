//! What operators decide about points: the tiers, and what earns how much.

pub mod edit;
pub mod model;
pub mod patch;
