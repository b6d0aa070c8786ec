//! What people call zones. chrono-tz supplies the IANA names only: using its rules would link 1.9 MB of stale tables.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::base::english;
use crate::base::problem::{Problem, refuse};

/// Abbreviations, regions, countries, and large cities that no zone is named after; `|` separates them.
const ALIASES: &[(&str, &str)] = &[
    ("UTC", "utc|gmt|zulu|universal|coordinated universal|greenwich|greenwich mean"),
    (
        "America/New_York",
        "et|est|edt|eastern|us eastern|east coast|us east coast|nyc|ny|new york city|boston|washington dc|dc|miami|\
         atlanta|philadelphia",
    ),
    ("America/Chicago", "ct|cdt|central|us central|dallas|houston|austin|minneapolis"),
    ("America/Denver", "mt|mst|mdt|mountain|us mountain|colorado|utah|salt lake city"),
    (
        "America/Los_Angeles",
        "pt|pst|pdt|pacific|us pacific|west coast|us west coast|california|la|sf|san francisco|seattle|san diego|\
         las vegas|portland",
    ),
    ("America/Phoenix", "arizona"),
    ("America/Anchorage", "akst|akdt|alaska"),
    ("Pacific/Honolulu", "hst|hawaii"),
    ("America/Halifax", "adt|atlantic"),
    ("America/St_Johns", "nst|ndt|newfoundland"),
    ("America/Toronto", "ottawa|montreal"),
    ("America/Edmonton", "calgary"),
    ("America/Sao_Paulo", "brt|brasilia|rio|rio de janeiro|são paulo"),
    ("America/Argentina/Buenos_Aires", "argentina"),
    ("America/Bogota", "colombia"),
    ("America/Lima", "peru"),
    ("America/Santiago", "chile"),
    ("America/Havana", "cuba"),
    ("Europe/London", "uk|bst|british|britain|united kingdom|england|scotland|wales|manchester|edinburgh"),
    ("Europe/Dublin", "ireland|irish"),
    ("Europe/Lisbon", "portugal|western european"),
    ("Europe/Berlin", "cet|cest|central european|central europe|germany|german|munich|frankfurt|hamburg"),
    ("Europe/Paris", "france|french"),
    ("Europe/Madrid", "spain|spanish|barcelona"),
    ("Europe/Rome", "italy|italian|milan"),
    ("Europe/Amsterdam", "netherlands|holland|dutch"),
    ("Europe/Brussels", "belgium"),
    ("Europe/Zurich", "switzerland|swiss|geneva|zürich"),
    ("Europe/Vienna", "austria"),
    ("Europe/Stockholm", "sweden|swedish"),
    ("Europe/Oslo", "norway"),
    ("Europe/Copenhagen", "denmark"),
    ("Europe/Helsinki", "finland"),
    ("Europe/Warsaw", "poland|polish"),
    ("Europe/Prague", "czechia|czech"),
    ("Europe/Budapest", "hungary"),
    ("Europe/Bucharest", "romania"),
    ("Europe/Athens", "eet|eest|eastern european|greece|greek"),
    ("Europe/Kyiv", "ukraine"),
    ("Europe/Istanbul", "turkey"),
    ("Europe/Moscow", "msk"),
    ("Africa/Cairo", "egypt"),
    ("Africa/Casablanca", "morocco"),
    ("Africa/Lagos", "wat|nigeria|west africa"),
    ("Africa/Accra", "ghana"),
    ("Africa/Nairobi", "kenya|east africa"),
    ("Africa/Johannesburg", "sast|south africa|south african|cape town"),
    ("Asia/Jerusalem", "israel"),
    ("Asia/Riyadh", "saudi|saudi arabia"),
    ("Asia/Dubai", "uae|gulf|abu dhabi"),
    ("Asia/Tehran", "iran"),
    ("Asia/Karachi", "pkt|pakistan|lahore|islamabad"),
    ("Asia/Kolkata", "india|indian|delhi|new delhi|mumbai|bangalore|bengaluru|chennai|hyderabad|pune"),
    ("Asia/Colombo", "sri lanka"),
    ("Asia/Kathmandu", "nepal"),
    ("Asia/Dhaka", "bangladesh"),
    ("Asia/Bangkok", "thailand|thai"),
    ("Asia/Ho_Chi_Minh", "vietnam|hanoi"),
    ("Asia/Jakarta", "wib"),
    ("Asia/Singapore", "sgt"),
    ("Asia/Kuala_Lumpur", "malaysia"),
    ("Asia/Manila", "pht|philippines|philippine"),
    ("Asia/Hong_Kong", "hkt|hk"),
    ("Asia/Shanghai", "china|chinese|beijing|shenzhen"),
    ("Asia/Taipei", "taiwan"),
    ("Asia/Seoul", "kst|korea|korean|south korea"),
    ("Asia/Tokyo", "jst|japan|japanese|osaka"),
    ("Australia/Sydney", "aest|aedt|aet|australian eastern"),
    ("Australia/Adelaide", "acst|acdt|australian central"),
    ("Australia/Perth", "awst|australian western"),
    ("Pacific/Auckland", "nz|nzt|nzst|nzdt|new zealand|wellington"),
];

/// Names that stand for more than one wall clock.
const AMBIGUOUS: &[(&str, &[&str])] = &[
    ("ist", &["Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"]),
    ("cst", &["America/Chicago", "Asia/Shanghai", "America/Havana"]),
    ("ast", &["America/Halifax", "Asia/Riyadh"]),
    ("gst", &["Asia/Dubai", "Atlantic/South_Georgia"]),
    ("georgia", &["America/New_York", "Asia/Tbilisi"]),
    ("washington", &["America/New_York", "America/Los_Angeles"]),
    ("us|usa|america|american", &["America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"]),
    ("canada|canadian", &["America/Toronto", "America/Winnipeg", "America/Edmonton", "America/Vancouver"]),
    ("australia|australian", &["Australia/Sydney", "Australia/Brisbane", "Australia/Adelaide", "Australia/Perth"]),
    ("europe|european", &["Europe/London", "Europe/Berlin", "Europe/Athens"]),
    ("brazil", &["America/Sao_Paulo", "America/Manaus"]),
    ("mexico", &["America/Mexico_City", "America/Tijuana"]),
    ("russia", &["Europe/Moscow", "Asia/Novosibirsk", "Asia/Vladivostok"]),
    ("indonesia", &["Asia/Jakarta", "Asia/Makassar"]),
];

/// What a place name or abbreviation stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Zone(&'static str),
    Ambiguous(&'static [&'static str]),
}

/// Every IANA name.
pub fn all() -> impl Iterator<Item = &'static str> {
    chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name())
}

/// The IANA spelling of a name given in any letter case.
pub fn canonical(name: &str) -> Option<&'static str> {
    all().find(|known| known.eq_ignore_ascii_case(name))
}

/// Each zone by its city, in lower case. A sentence is searched for one at each of its words.
static CITIES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let mut cities = HashMap::new();
    for name in all() {
        if name.starts_with("Etc/") || name.starts_with("Brazil/") {
            continue;
        }
        if let Some((_, city)) = name.rsplit_once('/') {
            cities.entry(city.to_lowercase().replace('_', " ")).or_insert(name);
        }
    }
    cities
});

/// Looks up lower-case words: an abbreviation, a region, a country or a city.
pub fn place(words: &str) -> Option<Place> {
    let listed = |names: &str| names.split('|').any(|name| name == words);
    if let Some((_, zones)) = AMBIGUOUS.iter().find(|(names, _)| listed(names)) {
        return Some(Place::Ambiguous(zones));
    }
    if let Some((zone, _)) = ALIASES.iter().find(|(_, names)| listed(names)) {
        return Some(Place::Zone(zone));
    }
    CITIES.get(words).copied().map(Place::Zone)
}

/// The zone that a misspelt name or city is closest to.
pub fn nearest(name: &str) -> Option<&'static str> {
    if let Some(zone) = english::nearest(name, all()) {
        return Some(zone);
    }
    let city = english::nearest(city_of(name), all().map(city_of))?;
    all().find(|zone| city_of(zone) == city)
}

/// The `Berlin` of `Europe/Berlin`.
fn city_of(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The refusal of a name that is not a zone's.
pub fn unknown(name: &str) -> Problem {
    let problem = refuse(format!("unknown time zone \"{name}\""));
    match nearest(name) {
        Some(near) => problem.hint(format!("did you mean {near}?")),
        None => problem.hint("use an IANA name like Europe/Berlin, or an offset like UTC+02:00"),
    }
}
