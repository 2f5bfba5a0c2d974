//! How to reach RocketMQ.

use super::remoting::AccessKey;
use crate::brokers::model::Topic;

#[derive(Clone)]
pub struct RocketMqSettings {
    pub topic: Topic,
    pub access_key: Option<AccessKey>,
}
