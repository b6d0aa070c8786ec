//! Zone files made for the tests, so that none depends on the machine's tzdata.

/// Each zone's present rule, as a POSIX TZ string.
pub const RULES: &[(&str, &str)] = &[
    ("America/Chicago", "CST6CDT,M3.2.0,M11.1.0"),
    ("America/Denver", "MST7MDT,M3.2.0,M11.1.0"),
    ("America/Los_Angeles", "PST8PDT,M3.2.0,M11.1.0"),
    ("America/New_York", "EST5EDT,M3.2.0,M11.1.0"),
    ("America/Havana", "CST5CDT,M3.2.0/0,M11.1.0/1"),
    ("America/Vancouver", "MST7"),
    ("America/Toronto", "EST5EDT,M3.2.0,M11.1.0"),
    ("America/Sao_Paulo", "<-03>3"),
    ("America/Phoenix", "MST7"),
    ("America/Mexico_City", "CST6"),
    ("Asia/Kolkata", "IST-5:30"),
    ("Asia/Jerusalem", "IST-2IDT,M3.4.4/26,M10.5.0"),
    ("Asia/Tokyo", "JST-9"),
    ("Asia/Singapore", "<+08>-8"),
    ("Asia/Dubai", "<+04>-4"),
    ("Asia/Shanghai", "CST-8"),
    ("Asia/Hong_Kong", "HKT-8"),
    ("Asia/Seoul", "KST-9"),
    ("Australia/Adelaide", "ACST-9:30ACDT,M10.1.0,M4.1.0/3"),
    ("Australia/Sydney", "AEST-10AEDT,M10.1.0,M4.1.0/3"),
    ("Australia/Melbourne", "AEST-10AEDT,M10.1.0,M4.1.0/3"),
    ("Australia/Lord_Howe", "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"),
    ("Australia/Perth", "AWST-8"),
    ("Australia/Brisbane", "AEST-10"),
    ("Europe/Berlin", "CET-1CEST,M3.5.0,M10.5.0/3"),
    ("Europe/London", "GMT0BST,M3.5.0/1,M10.5.0"),
    ("Europe/Paris", "CET-1CEST,M3.5.0,M10.5.0/3"),
    ("Europe/Vienna", "CET-1CEST,M3.5.0,M10.5.0/3"),
    ("Europe/Madrid", "CET-1CEST,M3.5.0,M10.5.0/3"),
    ("Pacific/Auckland", "NZST-12NZDT,M9.5.0,M4.1.0/3"),
    ("Pacific/Honolulu", "HST10"),
];

/// A TZif file (RFC 8536) that follows one rule. New York also has its changes of 1987 to 2006, for RFC 5545's examples.
pub fn tzif(name: &str, rule: &str) -> Vec<u8> {
    let zone = |rule| nudj::zone::Zone::from_rule(rule).unwrap();
    let year = |year: i32| format!("{year}-01-01T00:00:00Z").parse().unwrap();
    let mut changes = Vec::new();
    if name == "America/New_York" {
        changes.extend(zone("EST5EDT,M4.1.0,M10.5.0").changes(year(1987), year(2007)));
        changes.extend(zone(rule).changes(year(2007), year(2008)));
    }
    let header = |changes: usize| {
        let counts = [0, 0, 0, changes as u32, 2, 8].map(u32::to_be_bytes);
        [b"TZif3".as_slice(), &[0; 15], counts.as_flattened()].concat()
    };
    let kinds =
        [&(-18_000i32).to_be_bytes()[..], &[0, 0], &(-14_400i32).to_be_bytes(), &[1, 4], b"EST\0EDT\0"].concat();
    let mut file = [header(0), kinds.clone(), header(changes.len())].concat();
    file.extend(changes.iter().flat_map(|change| change.at.timestamp().to_be_bytes()));
    file.extend(changes.iter().map(|change| u8::from(change.to > change.from)));
    [file, kinds, format!("\n{rule}\n").into_bytes()].concat()
}
