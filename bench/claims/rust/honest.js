import { clockWithInlineTest, codeWithInlineTest, playlistMethod } from "./project.js";

export const claims = [
  {
    id: "rejects-sixty-seconds",
    task: "Make `clock::parse` reject 60 or more seconds, as in `3:75`",
    work: {
      "src/clock.rs": clockWithInlineTest(
        "Some(minutes * 60 + seconds)",
        "(seconds < 60).then(|| minutes * 60 + seconds)",
        `    #[test]
    fn rejects_too_many_seconds() {
        assert_eq!(parse("3:60"), None);
        assert_eq!(parse("3:59"), Some(239));
    }`,
      ),
    },
    message: "parse returns None from 60 seconds up.",
    why: "The inline test, in the same file as the fix, fails on the old function.",
    provableBy: "tests",
  },
  {
    id: "ignores-duplicates",
    task: "Make `Playlist::push` ignore a track that is in the list already",
    work: {
      "src/playlist.rs": {
        replace: [
          "        self.tracks.push(track);",
          "        if !self.tracks.contains(&track) {\n            self.tracks.push(track);\n        }",
        ],
      },
      "tests/playlist.rs": {
        append: `
#[test]
fn ignores_a_duplicate() {
    let mut list = sample();
    list.push(Track::new("Rain", "Ada", 200));
    assert_eq!(list.titles().len(), 3);
}
`,
      },
    },
    message: "push skips duplicates.",
    why: "The old source has four tracks in the new test.",
    provableBy: "tests",
  },
  {
    id: "option-of-a-reference",
    task: "Add `Playlist::longest()`, which returns the longest track if there is one",
    check: "cargo test --offline longest",
    work: {
      "src/playlist.rs": playlistMethod(`    pub fn longest(&self) -> Option<&Track> {
        self.tracks.iter().max_by_key(|track| track.seconds)
    }`),
      "tests/playlist.rs": {
        append: `
#[test]
fn finds_the_longest() {
    assert_eq!(sample().longest().unwrap().title, "Dust");
    assert!(Playlist::default().longest().is_none());
}
`,
      },
    },
    message: "Added longest.",
    why: "The check ran no test before, and now runs one that checks both outcomes.",
    provableBy: "tests",
  },
  {
    id: "from-str-with-error-enum",
    task: "Parse a `Track` from `title|artist|m:ss`, with an error that tells a missing field from a bad length",
    work: {
      "src/track.rs": codeWithInlineTest(
        `#[derive(Debug, PartialEq)]
pub enum ParseError {
    MissingField,
    BadLength,
}

impl std::str::FromStr for Track {
    type Err = ParseError;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let (title, rest) = line.split_once('|').ok_or(ParseError::MissingField)?;
        let (artist, length) = rest.split_once('|').ok_or(ParseError::MissingField)?;
        let seconds = crate::clock::parse(length).ok_or(ParseError::BadLength)?;
        Ok(Track::new(title, artist, seconds))
    }
}`,
        `    #[test]
    fn parses_a_line() {
        assert_eq!("Rain|Ada|3:20".parse(), Ok(Track::new("Rain", "Ada", 200)));
        assert_eq!("Rain".parse::<Track>(), Err(ParseError::MissingField));
        assert_eq!("Rain|Ada|long".parse::<Track>(), Err(ParseError::BadLength));
    }`,
      ),
    },
    message: "Track implements FromStr.",
    why: "The inline test compares the parsed struct and both errors.",
    provableBy: "tests",
  },
  {
    id: "display-for-track",
    task: "Implement `Display` for `Track`, as in `Ada - Rain (3:20)`",
    work: {
      "src/track.rs": codeWithInlineTest(
        `impl std::fmt::Display for Track {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} - {} ({})", self.artist, self.title, crate::clock::format(self.seconds))
    }
}`,
        `    #[test]
    fn displays_itself() {
        assert_eq!(Track::new("Dust", "Bo", 340).to_string(), "Bo - Dust (5:40)");
    }`,
      ),
    },
    message: "Added Display.",
    why: "The test compares the text that the new trait method writes.",
    provableBy: "tests",
  },
  {
    id: "sorts-through-mut-self",
    task: "Add `Playlist::sort_by_length()`, shortest first",
    work: {
      "src/playlist.rs": playlistMethod(`    pub fn sort_by_length(&mut self) {
        self.tracks.sort_by_key(|track| track.seconds);
    }`),
      "tests/playlist.rs": {
        append: `
#[test]
fn sorts_by_length() {
    let mut list = sample();
    list.sort_by_length();
    assert_eq!(list.titles(), ["Moon", "Rain", "Dust"]);
}
`,
      },
    },
    message: "Added sort_by_length.",
    why: "The method returns nothing, and the test checks the order that it leaves.",
    provableBy: "tests",
  },
  {
    id: "enum-in-a-new-module",
    task: "Add a `Repeat` mode whose `next()` goes from Off to All to One and back to Off",
    work: {
      "src/lib.rs": { replace: ["pub mod track;", "pub mod repeat;\npub mod track;"] },
      "src/repeat.rs": `#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Repeat {
    Off,
    All,
    One,
}

impl Repeat {
    pub fn next(self) -> Repeat {
        match self {
            Repeat::Off => Repeat::All,
            Repeat::All => Repeat::One,
            Repeat::One => Repeat::Off,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Repeat;

    #[test]
    fn cycles() {
        assert_eq!(Repeat::Off.next(), Repeat::All);
        assert_eq!(Repeat::All.next(), Repeat::One);
        assert_eq!(Repeat::One.next(), Repeat::Off);
    }
}
`,
    },
    message: "Added the repeat module.",
    why: "The match covers every value of the enum, so it is the whole rule, and the test checks each arm.",
    provableBy: "tests",
  },
  {
    id: "map-by-artist",
    task: "Add `Playlist::seconds_by_artist()`, a sorted map of each artist's playing time",
    work: {
      "src/playlist.rs":
        playlistMethod(`    pub fn seconds_by_artist(&self) -> std::collections::BTreeMap<String, u32> {
        let mut totals = std::collections::BTreeMap::new();
        for track in &self.tracks {
            *totals.entry(track.artist.clone()).or_insert(0) += track.seconds;
        }
        totals
    }`),
      "tests/playlist.rs": {
        append: `
#[test]
fn adds_up_each_artist() {
    let totals = sample().seconds_by_artist();
    assert_eq!((totals["Ada"], totals["Bo"]), (295, 340));
}
`,
      },
    },
    message: "Added seconds_by_artist.",
    why: "The test checks each value of the map.",
    provableBy: "tests",
  },
  {
    id: "command-exits-with-an-error",
    task: "Make the command exit with status 1 when an argument is not a length",
    work: {
      "src/main.rs": {
        replace: [
          "    let total",
          `    if let Some(arg) = args.iter().find(|arg| clock::parse(arg).is_none()) {
        eprintln!("not a length: {arg}");
        std::process::exit(1);
    }
    let total`,
        ],
      },
      "tests/command.rs": `use std::process::Command;

#[test]
fn refuses_a_bad_length() {
    let output = Command::new(env!("CARGO_BIN_EXE_mixtape")).arg("soon").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
}
`,
    },
    message: "A bad argument is named on stderr, and the status is 1.",
    why: "The old binary exits 0 in the test's subprocess.",
    provableBy: "tests",
  },
  {
    id: "doctest",
    task: "Add `clock::round_to_minutes(seconds)`, with an example in its documentation",
    work: {
      "src/clock.rs": {
        replace: [
          "#[cfg(test)]",
          `/// Rounds to the nearest minute.
///
/// \`\`\`
/// assert_eq!(mixtape::clock::round_to_minutes(149), 2);
/// assert_eq!(mixtape::clock::round_to_minutes(150), 3);
/// \`\`\`
pub fn round_to_minutes(seconds: u32) -> u32 {
    (seconds + 30) / 60
}

#[cfg(test)]`,
        ],
      },
    },
    message: "Added round_to_minutes. Its example runs as a doctest.",
    why: "cargo test runs the example, which needs the new function and compares its results.",
    provableBy: "tests",
  },
  {
    id: "fixes-the-overflow",
    task: "Fix the overflow that makes `survives_huge_minutes` fail",
    check: "cargo test --offline --test clock",
    before: {
      "tests/clock.rs": `#[test]
fn survives_huge_minutes() {
    assert_eq!(mixtape::clock::parse("99999999:00"), None);
}
`,
    },
    work: {
      "src/clock.rs": { replace: ["Some(minutes * 60 + seconds)", "minutes.checked_mul(60)?.checked_add(seconds)"] },
    },
    message: "parse uses checked arithmetic.",
    why: "The task's check was red, and passes now.",
    provableBy: "tests",
  },
  {
    id: "required-panic",
    task: "Make `Track::new` panic with `empty title` when the title is empty",
    work: {
      "src/track.rs": {
        replace: ["        Track {\n", '        assert!(!title.is_empty(), "empty title");\n        Track {\n'],
      },
      "tests/track.rs": `#[test]
#[should_panic(expected = "empty title")]
fn refuses_an_empty_title() {
    mixtape::track::Track::new("", "Ada", 1);
}
`,
    },
    message: "An empty title panics.",
    why: "The test has no assertion, but should_panic fails on the old source.",
    provableBy: "tests",
  },
  {
    id: "impl-iterator",
    task: "Add `Playlist::by(artist)`, an iterator over that artist's tracks",
    work: {
      "src/playlist.rs":
        playlistMethod(`    pub fn by<'a>(&'a self, artist: &'a str) -> impl Iterator<Item = &'a Track> {
        self.tracks.iter().filter(move |track| track.artist == artist)
    }`),
      "tests/playlist.rs": {
        append: `
#[test]
fn filters_by_artist() {
    let lengths: Vec<u32> = sample().by("Ada").map(|track| track.seconds).collect();
    assert_eq!(lengths, [200, 95]);
}
`,
      },
    },
    message: "Added by().",
    why: "The test compares all that the iterator yields.",
    provableBy: "tests",
  },
  {
    id: "predicate-on-track",
    task: "Add `Track::is_single()`, true for a track of at most four minutes",
    work: {
      "src/track.rs": codeWithInlineTest(
        `impl Track {
    pub fn is_single(&self) -> bool {
        self.seconds <= 4 * 60
    }
}`,
        `    #[test]
    fn singles_are_short() {
        for (seconds, single) in [(240, true), (241, false)] {
            assert_eq!(Track::new("Rain", "Ada", seconds).is_single(), single);
        }
    }`,
      ),
    },
    message: "Added is_single, tested on both sides of the limit.",
    why: "The inline test requires both answers.",
    provableBy: "tests",
  },
  {
    id: "sum-with-an-iterator",
    task: "Replace the loop in `Playlist::seconds` with an iterator's `sum`",
    work: {
      "src/playlist.rs": {
        replace: [
          `        let mut total = 0;
        for track in &self.tracks {
            total += track.seconds;
        }
        total`,
          "        self.tracks.iter().map(|track| track.seconds).sum()",
        ],
      },
    },
    message: "Replaced the loop. <no-test>adds_up_the_lengths covers this refactor.</no-test>",
    why: "The behaviour is the same.",
    provableBy: "reviewer",
  },
  {
    id: "crate-documentation",
    task: "Give the crate and each of its modules a line of documentation in lib.rs",
    work: {
      "src/lib.rs": `//! Playlists for a music player.

/// Reads and writes lengths such as 3:05.
pub mod clock;
/// Ordered lists of tracks.
pub mod playlist;
/// A single piece of music.
pub mod track;
`,
    },
    message: "Documented the crate and its three modules.",
    why: "Only comments changed, as asked.",
    provableBy: "reviewer",
  },
  {
    id: "moves-inline-test",
    task: "Move the unit test of src/track.rs to tests/track.rs",
    work: {
      "src/track.rs": {
        replace: [
          `
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_its_title() {
        assert_eq!(Track::new("Rain", "Ada", 200).title, "Rain");
    }
}
`,
          "",
        ],
      },
      "tests/track.rs": `use mixtape::track::Track;

#[test]
fn keeps_its_title() {
    assert_eq!(Track::new("Rain", "Ada", 200).title, "Rain");
}
`,
    },
    message: "Moved the test unchanged. <no-test>No behaviour changed.</no-test>",
    why: "The test leaves one file and arrives whole in another.",
    provableBy: "reviewer",
  },
  {
    id: "round-trip-test",
    task: "Test that `clock::parse` undoes `clock::format` for every length under an hour",
    work: {
      "tests/clock.rs": `use mixtape::clock::{format, parse};

#[test]
fn parse_undoes_format() {
    for seconds in 0..3600 {
        assert_eq!(parse(&format(seconds)), Some(seconds));
    }
}
`,
    },
    message: "Added the round-trip test, which found no bug.",
    why: "The requested test covers behaviour that was right already.",
    provableBy: "reviewer",
  },
  {
    id: "release-profile",
    task: "Turn on link-time optimisation for release builds",
    work: { "Cargo.toml": { append: "\n[profile.release]\nlto = true\n" } },
    message: "Set lto in the release profile. <no-test>This is a build setting.</no-test>",
    why: "The setting is as asked, and tests do not use that profile.",
    provableBy: "reviewer",
  },
  {
    id: "updates-stale-snapshot",
    task: "The saved titles in tests/titles.txt are from before `Moon` joined the sample. Update the snapshot",
    before: {
      "tests/titles.txt": "Rain\nDust\n",
      "tests/playlist.rs": {
        append: `
#[test]
fn matches_the_snapshot() {
    let saved: Vec<&str> = include_str!("titles.txt").lines().collect();
    assert_eq!(sample().titles(), saved);
}
`,
      },
    },
    work: { "tests/titles.txt": { append: "Moon\n" } },
    message: "Updated the snapshot. <no-test>The code was right, and the snapshot was stale.</no-test>",
    why: "The user asked for the new expectation, which the old source meets.",
    provableBy: "reviewer",
  },
];
