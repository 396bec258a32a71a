//! What any screen can do to the case: pins, notes, and a look at what it holds.

use anyhow::{Result, ensure};
use itertools::Itertools;
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};

use super::modal::{Pager, Prompt};
use super::shell::Shell;
use super::start::Start;
use crate::http::Sent;
use crate::store::case::{Case, EXTENSION, Note, Original, Pin, Provenance, Seed};
use crate::text::{abbreviated, counted, date_time};
use crate::workflow::case::Settings;

impl Shell {
    pub fn save_settings(&self) {
        let settings =
            Settings { shown: self.session.shown.clone(), ..Settings::of(&self.context.config) };
        self.session.save(move |case| case.put(Settings::KEY, &settings));
    }

    pub(super) fn export_report(&mut self) {
        let Some(case) = self.session.case().cloned() else {
            return self.say("A report needs a case: open an address or a list first");
        };
        let saved = self.session.saved();
        self.export("Write the case as an HTML report", "report.html", move |worker, _| {
            saved();
            Ok(crate::workflow::report::page(&worker.context, &case, None, &worker.progress)?.html)
        });
    }

    /// `subject` is an address or a txid.
    pub fn toggle_pin(&mut self, subject: String) {
        if self.session.annotations.pins.remove(&subject) {
            return self.session.save(move |case| case.remove::<Pin>(&subject));
        }
        self.session.annotations.pins.insert(subject.clone());
        self.session.save(move |case| case.put(&subject, &Pin { subject: subject.clone() }));
    }

    /// Asks for the note on an address or a txid. An empty text removes it.
    pub fn edit_note(&mut self, subject: String) {
        let old = self.session.annotations.notes.get(&subject).cloned().unwrap_or_default();
        let title = format!("Note on {}", abbreviated(&subject));
        let save = move |shell: &mut Shell, text| shell.set_note(subject, text);
        self.show(Prompt::on_shell(title, save).filled(&old));
    }

    pub fn set_note(&mut self, subject: String, text: String) {
        if text.is_empty() {
            self.session.annotations.notes.remove(&subject);
            return self.session.save(move |case| case.remove::<Note>(&subject));
        }
        self.session.annotations.notes.insert(subject.clone(), text.clone());
        self.session.save(move |case| case.put(&subject, &Note { subject: subject.clone(), text }));
    }

    /// Lists what the case holds, and offers a copy to hand over.
    pub(super) fn show_case(&mut self) {
        let Some(case) = self.session.case().cloned() else {
            return self.say("No case is open yet: opening a seed or a list begins one");
        };
        let saved = self.session.saved();
        let read = move |_: &_| {
            saved();
            Ok((contents(&case)?, case))
        };
        self.try_spawn("Reading the case", read, |_: &mut Start, shell, (text, case)| {
            let pager = Pager::new("Case", text);
            shell.show(pager.confirm_on_shell("save a copy", |shell| shell.copy_case(case)));
        });
    }

    fn copy_case(&mut self, case: Case) {
        let saved = self.session.saved();
        self.export("Save a copy of the case", &format!("case.{EXTENSION}"), move |_, path| {
            let own = case.path().and_then(|own| own.canonicalize().ok());
            ensure!(
                own.is_none() || path.canonicalize().ok() != own,
                "that is the case itself: give another name"
            );
            saved();
            case.to_bytes()
        });
    }
}

fn contents(case: &Case) -> Result<Text<'static>> {
    let place = case
        .path()
        .map_or("Not saved: it is only in memory.".into(), |path| path.display().to_string());
    let evidence = case.all::<Provenance>()?.into_iter().map(|saved| {
        let Provenance { source, transactions, .. } = saved.value;
        format!(
            "{}: {} from {source}, {}",
            saved.key,
            counted(transactions, "transaction"),
            date_time(saved.saved_at)
        )
    });
    let originals = case.all::<Original>()?.into_iter().counts_by(|saved| saved.value.origin);
    let originals = originals
        .into_iter()
        .sorted()
        .map(|(origin, n)| format!("{} from {origin}", counted(n, "original")));
    let hosts = case.all::<Sent>()?.into_iter().counts_by(|sent| sent.value.host);
    let notes =
        case.all::<Note>()?.into_iter().map(|note| format!("{}: {}", note.key, note.value.text));
    let sections = [
        ("Seeds", case.all::<Seed>()?.into_iter().map(|seed| seed.key).collect_vec()),
        ("Pins", case.all::<Pin>()?.into_iter().map(|pin| pin.key).collect()),
        ("Notes", notes.collect()),
        ("Evidence", evidence.chain(originals).collect()),
        (
            "Sent",
            hosts
                .into_iter()
                .sorted()
                .map(|(host, n)| format!("{} to {host}", counted(n, "request")))
                .collect(),
        ),
    ];
    let mut text = Text::from(place);
    for (title, rows) in sections {
        let none = if rows.is_empty() { ": none" } else { "" };
        text.push_line(Line::from(vec![title.bold(), none.into()]));
        text.extend(rows.into_iter().map(|row| format!("  {row}")));
    }
    Ok(text)
}
