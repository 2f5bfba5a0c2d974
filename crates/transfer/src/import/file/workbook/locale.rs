//! The language that a format such as `[$-804]dddd` names.

use ssfmt::Locale;

const ENGLISH: u32 = 0x09;
const CHINESE: u32 = 0x04;
/// Taiwan, Hong Kong and Macao.
const TRADITIONAL: [u32; 3] = [0x0404, 0x0C04, 0x1404];
const TAGS: [(&str, u32); 5] =
    [("zh-tw", 0x0404), ("zh-hk", 0x0C04), ("zh-mo", 0x1404), ("zh", 0x0804), ("en", 0x0409)];
/// The calendars up to this one are all Gregorian.
const LAST_GREGORIAN: u32 = 2;
const WESTERN_DIGITS: u32 = 1;

/// A byte for the digits, a byte for the calendar, and Windows' number of the language. `None` for an unknown tag.
fn id(code: &str) -> Option<u32> {
    let bracket = code.split_once("[$").and_then(|(_, rest)| rest.split(']').next());
    let Some((_, name)) = bracket.and_then(|bracket| bracket.split_once('-')) else { return Some(ENGLISH) };
    let name = name.to_lowercase();
    let (language, extras) = name.split_once(',').unwrap_or((&name, "0"));
    let by_tag = TAGS.iter().find(|(tag, _)| language.starts_with(tag)).map(|(_, id)| *id);
    let language = by_tag.or_else(|| u32::from_str_radix(language, 16).ok())?;
    Some((u32::from_str_radix(extras, 16).ok()? << 16) | language)
}

/// Such as the lunar calendar, or the years of the Republic of China.
pub fn has_other_calendar_or_digits(code: &str) -> bool {
    let has_era = ["404]e", "411]gg", "411]ge\\."].iter().any(|mark| code.contains(mark));
    has_era || id(code).is_some_and(|id| (id >> 16) & 0xFF > LAST_GREGORIAN || id >> 24 > WESTERN_DIGITS)
}

/// The names of months, weekdays and halves of the day. `None` for a language other than Chinese or English.
pub fn names(code: &str) -> Option<Locale> {
    let language = id(code)? & 0xFFFF;
    match language & 0x3FF {
        0 | ENGLISH => Some(Locale::en_us()),
        CHINESE => Some(Locale {
            am_string: "上午",
            pm_string: "下午",
            month_names_short: [
                "1月", "2月", "3月", "4月", "5月", "6月", "7月", "8月", "9月", "10月", "11月", "12月",
            ],
            month_names_full: [
                "一月",
                "二月",
                "三月",
                "四月",
                "五月",
                "六月",
                "七月",
                "八月",
                "九月",
                "十月",
                "十一月",
                "十二月",
            ],
            day_names_short: match TRADITIONAL.contains(&language) {
                true => ["週日", "週一", "週二", "週三", "週四", "週五", "週六"],
                false => ["周日", "周一", "周二", "周三", "周四", "周五", "周六"],
            },
            day_names_full: ["星期日", "星期一", "星期二", "星期三", "星期四", "星期五", "星期六"],
            ..Locale::en_us()
        }),
        _ => None,
    }
}
