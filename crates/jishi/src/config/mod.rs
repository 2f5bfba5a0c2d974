//! Every setting, declared once: its flag, its variable, its key in the file, and what it must hold.

mod sources;

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use anyhow::Result;
use jiff::tz::TimeZone;
use jishi_accounts::Secrets;
use jishi_platform::db::{DatabaseSettings, Location};
use jishi_platform::redis::RedisSettings;
use jishi_profiles::Rules;

pub use self::sources::{Setting, Sources};

const SHORTEST_SAFE_SECRET: usize = 32;

pub const SETTINGS: &[Setting] = &[
    Setting::new("listen", "ADDRESS", "Where to serve").default("127.0.0.1:8080"),
    Setting::new("data_dir", "DIR", "Where SQLite keeps its file").default("./jishi-data"),
    Setting::new("database_url", "URL", "Use MySQL: mysql://user:password@host:3306/database"),
    Setting::new("database_connections", "N", "The most connections to MySQL").default("50"),
    Setting::new(
        "redis_url",
        "URL",
        "Use Redis: redis://host:6379. For a cluster, any nodes, comma-separated",
    ),
    Setting::new("redis_prefix", "TEXT", "The first part of every Redis key").default("jishi"),
    Setting::new("cache_mb", "N", "The size of the in-process cache").default("256"),
    Setting::new("time_zone", "ZONE", "Where a day begins, for birthdays and ages").default("Asia/Shanghai"),
    Setting::new("url_hosts", "HOSTS", "The hosts that a profile's URLs may point to, comma-separated"),
    Setting::new("audit_days", "N", "How long audit records are kept").default("180"),
    Setting::new("log_level", "LEVEL", "error, warn, info or debug").default("info"),
    Setting::secret("admin_token"),
    Setting::secret("jwt_secret"),
];

pub struct Config {
    pub listen: SocketAddr,
    pub log_level: tracing::Level,
    pub app: jishi_app::Settings,
}

impl Config {
    pub fn read(sources: &Sources) -> Result<Self> {
        let location = match sources.optional("database_url", Location::parse_mysql)? {
            Some(mysql) => mysql,
            None => Location::Embedded(sources.get("data_dir", |path| Ok(path.into()))?),
        };
        let platform = jishi_platform::Settings {
            database: DatabaseSettings {
                location,
                max_connections: sources.get("database_connections", from(2, 1000))?,
            },
            redis: RedisSettings {
                servers: sources.optional("redis_url", str::parse)?,
                prefix: sources.get("redis_prefix", str::parse)?,
            },
            cache_bytes: u64::from(sources.get("cache_mb", from(1, 1_000_000))?) << 20,
            audit_retention: Duration::from_secs(24 * 3600) * sources.get("audit_days", from(1, 36_500))?,
        };
        let secrets = Secrets {
            admin_token: sources.optional("admin_token", header_safe)?,
            jwt_secret: sources.optional("jwt_secret", |text| Ok(text.to_owned()))?,
        };
        let profile_rules = Rules {
            time_zone: sources.get("time_zone", time_zone)?,
            url_hosts: sources.optional("url_hosts", hosts)?.unwrap_or_default(),
        };
        Ok(Self {
            listen: sources.get("listen", address)?,
            log_level: sources.get("log_level", log_level)?,
            app: jishi_app::Settings { platform, secrets, profile_rules },
        })
    }

    pub fn warn_of_weak_secrets(&self) {
        let Secrets { admin_token, jwt_secret } = &self.app.secrets;
        for (name, secret) in [("JISHI_ADMIN_TOKEN", admin_token), ("JISHI_JWT_SECRET", jwt_secret)] {
            if secret.as_ref().is_some_and(|secret| secret.len() < SHORTEST_SAFE_SECRET) {
                tracing::warn!(
                    "{name} is short enough to guess; in production use {SHORTEST_SAFE_SECRET} or more random characters"
                );
            }
        }
    }
}

fn from(least: u32, most: u32) -> impl Fn(&str) -> Result<u32, String> {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("must be a whole number from {least} to {most}, not {text:?}"))
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    address.ok_or_else(|| {
        format!("must be an address and port, like 127.0.0.1:8080 or 0.0.0.0:8080, not {text:?}")
    })
}

fn time_zone(text: &str) -> Result<TimeZone, String> {
    TimeZone::get(text).map_err(|_| format!("must be an IANA time zone, like Asia/Shanghai, not {text:?}"))
}

fn log_level(text: &str) -> Result<tracing::Level, String> {
    text.parse().map_err(|_| format!("must be error, warn, info or debug, not {text:?}"))
}

fn hosts(text: &str) -> Result<Vec<String>, String> {
    let host = |text: &str| match url::Host::parse(text.trim()) {
        Ok(host) if !text.contains('*') => Ok(host.to_string()),
        _ => Err(format!("must list whole host names, like cdn.example.com, not {text:?}")),
    };
    text.split(',').map(host).collect()
}

fn header_safe(text: &str) -> Result<String, String> {
    match text.bytes().all(|byte| byte.is_ascii_graphic()) {
        true => Ok(text.to_owned()),
        false => Err("must be printable ASCII without spaces, since it is sent in a header".into()),
    }
}
