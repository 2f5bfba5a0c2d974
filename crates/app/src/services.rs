//! The services that exist before the jobs and the subscribers start, so that those can use them.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::Result;
use jishi_media::Media;
use jishi_notifications::Notifications;
use jishi_platform::Platform;
use jishi_platform::maintenance::Maintenance;
use jishi_points::Points;
use jishi_posts::Posts;
use jishi_profiles::Profiles;
use jishi_sales::Sales;
use jishi_sinks::Sinks;
use jishi_social::Social;
use jishi_statistics::Statistics;
use jishi_transfer::import::upload::Imports;
use jishi_wechat::Wechat;
use jishi_words::Words;

use crate::authors::AuthorLookup;
use crate::ip_regions::MemberRegions;
use crate::notifications::Inboxes;
use crate::search::Search;
use crate::settings::Settings;
use crate::wechat::content::ContentChecks;
use crate::wechat::messages::WechatMessages;
use crate::wechat::pay::WechatPay;

pub struct Services {
    pub platform: Platform,
    pub words: Words,
    pub profiles: Arc<Profiles>,
    pub points: Arc<Points>,
    pub media: Arc<Media>,
    pub posts: Arc<Posts>,
    pub sales: Arc<Sales>,
    pub social: Arc<Social>,
    pub notifications: Arc<Notifications>,
    pub inboxes: Arc<Inboxes>,
    pub search: Arc<Search>,
    pub wechat: Arc<Wechat>,
    pub wechat_messages: Arc<WechatMessages>,
    pub wechat_pay: Arc<WechatPay>,
    pub content_checks: Arc<ContentChecks>,
    pub regions: Arc<MemberRegions>,
    pub sinks: Arc<Sinks>,
    pub statistics: Arc<Statistics>,
    pub maintenance: Maintenance,
    pub imports: Imports,
    pub(crate) settings: Arc<Settings>,
}

impl Services {
    pub(crate) async fn start(platform: Platform, settings: Settings) -> Result<Self> {
        let imports = Imports::new(&platform, settings.transfer());
        let settings = Arc::new(settings);
        let words = Words::open(&platform).await?;
        let profiles = Profiles::open(&platform, settings.profile_rules.clone(), words.clone()).await?;
        let points = Points::start(&platform, settings.points.clone()).await?;
        let media = Media::open(&platform, settings.media.clone()).await?;
        let maintenance = Maintenance::open(&platform).await?;
        let time_zone = settings.profile_rules.time_zone.clone();
        let sales = crate::vouchers::start_sales(&platform, &maintenance, &points, time_zone);
        let social = Social::start(&platform);
        let statistics = Statistics::new(&platform, settings.profile_rules.time_zone.clone());
        let notifications = Notifications::open(&platform, settings.profile_rules.time_zone.clone()).await?;
        let search = Search::start(&platform, settings.search.clone()).await?;
        let wechat = Wechat::start(&platform, settings.wechat.clone()).await?;
        let wechat_messages = WechatMessages::open(&platform, &wechat).await?;
        let wechat_pay = WechatPay::new(&platform, &sales, &wechat);
        let regions = Arc::new(MemberRegions::new(&platform, profiles.clone(), settings.ip_regions.clone()));
        let authors = AuthorLookup {
            profiles: profiles.clone(),
            sales: sales.clone(),
            social: social.clone(),
            regions: regions.clone(),
            writers_need_phone: settings.writers_need_phone,
        };
        let posts = Posts::open(&platform, words.clone(), media.clone(), Box::new(authors)).await?;
        let content_checks = ContentChecks::new(&platform, &settings, &posts, &profiles, &media, &wechat);
        let inboxes = Inboxes::new(&platform, &notifications, &profiles, &points, &posts);
        let sinks = Sinks::start(&platform, settings.sinks.clone()).await?;
        Ok(Self {
            platform,
            words,
            profiles,
            points,
            media,
            posts,
            sales,
            social,
            notifications,
            inboxes,
            search,
            wechat,
            wechat_messages,
            wechat_pay,
            content_checks,
            regions,
            sinks,
            statistics,
            maintenance,
            imports,
            settings,
        })
    }

    pub fn time_zone(&self) -> &TimeZone {
        &self.settings.profile_rules.time_zone
    }
}
