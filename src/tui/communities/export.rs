use super::Communities;
use super::browser::Browser;
use crate::format::communities::{Export, Format};
use crate::text::{counted, grouped};
use crate::tui::modal::Picker;
use crate::tui::shell::Shell;

impl Browser {
    pub fn export(&self, shell: &mut Shell) {
        let one =
            self.table.chosen().map(|number| (format!("No. {}", grouped(number)), Some(number)));
        let all = (format!("All {}", counted(self.analysis.communities.len(), "community")), None);
        let (analysis, gaps) = (self.analysis.clone(), self.gaps.clone());
        let ask_name = move |_: &mut Communities, shell: &mut Shell, only: Option<u32>| {
            let name = only.map_or("communities.csv".into(), |n| format!("community-{n}.csv"));
            shell.export("Export as .csv, .json or .gexf", &name, move |_, path| {
                let content = Export::of(&analysis, &gaps, only).render(Format::of(path)?)?;
                Ok(String::from_utf8(content)?)
            });
        };
        shell.show(Picker::new("Export", one.into_iter().chain([all]), ask_name));
    }
}
