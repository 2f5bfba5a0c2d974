//! The services that exist before the jobs and the subscribers start, so that those can use them.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::Result;
use jishi_media::Media;
use jishi_platform::Platform;
use jishi_platform::maintenance::Maintenance;
use jishi_points::Points;
use jishi_posts::Posts;
use jishi_profiles::Profiles;
use jishi_sinks::Sinks;
use jishi_transfer::import::upload::Imports;
use jishi_words::Words;

use crate::authors::ProfileAuthors;
use crate::settings::Settings;

pub struct Services {
    pub platform: Platform,
    pub words: Words,
    pub profiles: Arc<Profiles>,
    pub points: Arc<Points>,
    pub media: Arc<Media>,
    pub posts: Arc<Posts>,
    pub sinks: Arc<Sinks>,
    pub maintenance: Maintenance,
    pub imports: Imports,
    time_zone: TimeZone,
}

impl Services {
    pub(crate) async fn start(platform: Platform, settings: Settings) -> Result<Self> {
        let imports = Imports::new(&platform, settings.transfer());
        let time_zone = settings.profile_rules.time_zone.clone();
        let words = Words::open(&platform).await?;
        let profiles = Profiles::open(&platform, settings.profile_rules, words.clone()).await?;
        let points = Points::start(&platform, settings.points).await?;
        let media = Media::open(&platform, settings.media).await?;
        let posts = Posts::start(&platform, words.clone(), media.clone(), ProfileAuthors(profiles.clone()));
        let sinks = Sinks::start(&platform, settings.sinks).await?;
        let maintenance = Maintenance::open(&platform).await?;
        Ok(Self { platform, words, profiles, points, media, posts, sinks, maintenance, imports, time_zone })
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.time_zone
    }
}
