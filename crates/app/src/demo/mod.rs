//! `jishi serve --demo`: a generated community, in a database that holds nothing else.

mod comments;
mod landscape;
mod notifications;
mod points;
mod posts;
mod sales;
mod social;
mod statistics;
mod week;

use jishi_accounts::operators;
use jishi_kernel::{Actor, Clock, MemberId, Result, SaleId, boxed};
use jishi_platform::db::Sql;
use jishi_platform::idempotency::Idempotency;
use jishi_platform::{Platform, checkpoint};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::settings::Settings;
use crate::{App, errors};

/// One for each role, by name.
pub const OPERATORS: [(&str, &str); 4] =
    [("admin", "administrator"), ("operator", "operator"), ("support", "support"), ("cashier", "shop_staff")];
const CHECKPOINT: &str = "demo";
const TABLES_OF_REAL_DATA: [&str; 5] =
    ["profiles_profile", "sales_shop", "posts_section", "accounts_operator", "accounts_service_key"];

/// Where a visitor starts.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Demo {
    pub member_id: MemberId,
    /// It runs, and that member has not ordered from it.
    pub sale_id: SaleId,
}

#[boxed]
impl App {
    /// Fills an empty database first. One that the demo filled before is served as it is.
    pub async fn start_demo(settings: Settings) -> Result<(Self, Demo)> {
        let (demo, new_admin_token) = match settings.platform.with_platform(claim).await? {
            Some(demo) => (demo, None),
            None => fill(settings.clone()).await?,
        };
        let app = Self::start(settings, Clock::default()).await?;
        app.start_pretend_refunds();
        Ok((Self { new_admin_token: new_admin_token.or(app.new_admin_token), demo: Some(demo), ..app }, demo))
    }

    /// Gives all of [`OPERATORS`] a new password, since only the hash of the last one is stored.
    pub async fn demo_password(&self) -> Result<String> {
        let password = operators::generate_password()[..16].to_owned();
        for (username, _) in OPERATORS {
            self.operators.recover(username, password.clone()).await?;
        }
        Ok(password)
    }

    pub async fn demo_token(&self, demo: Demo) -> Result<String> {
        let tokens = json!(self.mint_tokens(&Actor::COMMAND_LINE, &Idempotency::NONE, demo.member_id).await?);
        Ok(tokens["access_token"].as_str().unwrap_or_default().to_owned())
    }
}

/// Returns the stored demo, or `None` after marking an empty database as being filled.
async fn claim(platform: &Platform) -> Result<Option<Demo>> {
    let database = platform.db.description();
    match checkpoint::load(platform, CHECKPOINT).await? {
        Some(Some(demo)) => return Ok(Some(demo)),
        Some(None) => return Err(errors::demo_unfinished(database)),
        None => {}
    }
    for table in TABLES_OF_REAL_DATA {
        if platform.db.one::<i64>(Sql::new("SELECT 1 FROM ").push(table).push(" LIMIT 1")).await?.is_some() {
            return Err(errors::demo_over_real_data(database));
        }
    }
    checkpoint::save(platform, CHECKPOINT, &None::<Demo>).await.map(|()| None)
}

/// Fills the database through an instance whose clock starts in the past. Also returns the admin token, if it generated one.
async fn fill(mut settings: Settings) -> Result<(Demo, Option<String>)> {
    settings.platform.has_rate_limits = false;
    let clock = Clock::default();
    clock.shift(-points::TIME_TO_EXPIRE - week::LENGTH);
    let app = App::start(settings, clock).await?;
    points::let_some_expire(&app).await?;
    let mut week = week::simulate(&app).await?;
    points::add(&mut week).await?;
    sales::add(&mut week).await?;
    social::add(&mut week).await?;
    posts::add(&mut week).await?;
    comments::add(&mut week).await?;
    notifications::add(&mut week).await?;
    let demo = week::finish(week).await?;
    checkpoint::save(&app.platform, CHECKPOINT, &demo).await?;
    app.platform.close().await;
    Ok((demo, app.new_admin_token))
}
