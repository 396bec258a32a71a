//! What the screen holds for one analysis, and the jobs that keep it in step with the cursors.

use std::sync::Arc;

use super::Communities;
use super::canvas::Canvas;
use super::plots::Plots;
use super::search::Search;
use super::table::Table;
use crate::chain::{AddressIndex, Gap};
use crate::community::{Analysis, Picture, Roster, Route, Stability, Successors};
use crate::tui::jobs::Worker;
use crate::tui::shell::Shell;
use crate::tui::widgets::Cursor;
use crate::workflow::communities;

pub const RANKING: &str = "Ranking communities";
pub const TESTING: &str = "Testing stability";
const DRAWING: &str = "Drawing the community";
const ROUTING: &str = "Finding the path";

/// A picture is laid out for each, so that resizing needs no new work.
const PICTURE_SIZES: [usize; 4] = [15, 30, 60, 120];
/// Stability is tested unasked if one run of the method takes less.
const QUICK_SECONDS: f64 = 2.0;

pub struct Browser {
    pub analysis: Arc<Analysis>,
    pub gaps: Vec<Gap>,
    pub table: Table,
    pub plots: Plots,
    pub search: Search,
    /// It lags behind the table while the next one is being made.
    pub view: Option<Arc<View>>,
    /// Over the roster's order.
    pub members: Cursor,
    pub canvas: Canvas,
    pub detail: Cursor,
    /// The community's number and the member that it is for, and their route.
    pub route: Option<((u32, u32), Option<Route>)>,
    pub stability: Option<Arc<Stability>>,
    /// With the number of the community that they are of.
    pub successors: Option<(u32, Successors)>,
    /// The node to choose once its community is shown.
    wanted: Option<u32>,
    asked: Asked,
}

/// One community, ready to draw.
pub struct View {
    pub roster: Roster,
    /// From the fewest members to the most.
    pub pictures: Vec<Picture>,
}

#[derive(Default)]
struct Asked {
    view: Option<u32>,
    route: Option<(u32, u32)>,
    successors: Option<u32>,
    stability: bool,
}

impl View {
    fn new(analysis: &Analysis, number: u32, worker: &Worker) -> Self {
        let roster = Roster::new(analysis, number);
        let mut pictures: Vec<Picture> = Vec::new();
        for size in PICTURE_SIZES {
            let is_enough = |last: &Picture| last.hidden == 0 || worker.progress.check().is_err();
            if !pictures.last().is_some_and(is_enough) {
                pictures.push(Picture::new(&roster, size, analysis.options.rng_seed));
            }
        }
        Self { roster, pictures }
    }
}

impl Browser {
    pub fn prepare(analysis: Arc<Analysis>, shell: &mut Shell) {
        let build = move |worker: &Worker| Self {
            gaps: communities::gaps(&worker.context, &analysis),
            table: Table::new(&analysis),
            plots: Plots::new(&analysis),
            analysis,
            search: Search::default(),
            view: None,
            members: Cursor::default(),
            canvas: Canvas::default(),
            detail: Cursor::default(),
            route: None,
            stability: None,
            successors: None,
            wanted: None,
            asked: Asked::default(),
        };
        shell.spawn(RANKING, build, |screen: &mut Communities, shell, mut browser| {
            if screen.followed.as_ref().is_some_and(|it| Arc::ptr_eq(it, &browser.analysis)) {
                match screen.wanted.take() {
                    Some(address) if browser.go_to_address(&address) => {}
                    _ => drop(browser.go_to_seed(shell)),
                }
                screen.browser = Some(browser);
            }
        });
    }

    /// Runs a job whose result is dropped if another analysis is shown by then.
    pub fn spawn<T: Send + 'static>(
        &self,
        name: &'static str,
        shell: &mut Shell,
        work: impl FnOnce(&Analysis, &Worker) -> anyhow::Result<T> + Send + 'static,
        done: impl FnOnce(&mut Self, &mut Shell, T) + Send + 'static,
    ) {
        let analysis = self.analysis.clone();
        let work = move |worker: &Worker| Ok((work(&analysis, worker)?, analysis));
        shell.try_spawn(name, work, |screen: &mut Communities, shell, (result, analysis)| {
            let browser = screen.browser.as_mut().filter(|it| Arc::ptr_eq(&it.analysis, &analysis));
            if let Some(browser) = browser {
                done(browser, shell, result);
            }
        });
    }

    pub fn refresh(&mut self, shell: &mut Shell) {
        let Some(number) = self.table.chosen() else { return };
        if self.asked.view.replace(number) != Some(number) {
            let build = move |analysis: &_, worker: &_| Ok(View::new(analysis, number, worker));
            self.spawn(DRAWING, shell, build, |browser, _, view| {
                browser.view = Some(Arc::new(view));
                (browser.members, browser.detail) = Default::default();
                browser.canvas.reset_zoom();
            });
        }
        let Some(view) = self.current_view().cloned() else { return };
        if let Some(node) = self.wanted.take()
            && let Ok(member) = view.roster.nodes.binary_search(&node)
        {
            self.choose_member(member as u32);
        }
        if let Some(member) = self.chosen_member()
            && self.asked.route.replace((number, member)) != Some((number, member))
        {
            self.detail = Cursor::default();
            let find = move |analysis: &_, _: &_| Ok(view.roster.route(analysis, member));
            self.spawn(ROUTING, shell, find, move |browser, _, route| {
                browser.route = Some(((number, member), route));
            });
        }
        if !self.asked.stability && self.analysis.detect_seconds < QUICK_SECONDS {
            self.test_stability(shell);
        }
        if let Some(stability) = self.stability.clone()
            && self.asked.successors.replace(number) != Some(number)
        {
            let follow = move |analysis: &_, _: &_| Ok(stability.successors(analysis, number));
            self.spawn(TESTING, shell, follow, move |browser, _, successors| {
                browser.successors = Some((number, successors));
            });
        }
    }

    pub fn test_stability(&mut self, shell: &mut Shell) {
        self.asked.stability = true;
        let test = |analysis: &_, worker: &Worker| {
            communities::stability(&worker.context, analysis, &worker.progress)
        };
        self.spawn(TESTING, shell, test, |browser, _, found| {
            browser.stability = Some(found.into())
        });
    }

    /// `None` while it lags behind the table, so that no key acts on the wrong community.
    pub fn current_view(&self) -> Option<&Arc<View>> {
        self.view.as_ref().filter(|view| Some(view.roster.number) == self.table.chosen())
    }

    pub fn chosen_member(&self) -> Option<u32> {
        self.current_view()?.roster.order.get(self.members.selected).copied()
    }

    pub fn chosen_node(&self) -> Option<u32> {
        Some(self.current_view()?.roster.nodes[self.chosen_member()? as usize])
    }

    pub fn chosen_address(&self) -> Option<&str> {
        Some(self.analysis.address(self.shown_address(self.chosen_node()?)))
    }

    /// The address that stands for a wallet: the one searched for, if any.
    pub fn shown_address(&self, node: u32) -> AddressIndex {
        self.search.address_in(node).unwrap_or_else(|| self.analysis.representative(node))
    }

    pub fn choose_member(&mut self, member: u32) {
        let order = self.current_view().map_or(&[][..], |view| &view.roster.order);
        if let Some(row) = order.iter().position(|&other| other == member) {
            self.members.selected = row;
        }
    }

    /// Chooses a community of the table, and the node in it.
    pub fn go_to(&mut self, number: u32, node: u32) -> bool {
        let is_shown = self.table.choose(number);
        self.wanted = is_shown.then_some(node);
        is_shown
    }

    fn go_to_address(&mut self, address: &str) -> bool {
        let community = self.analysis.membership(address).and_then(|place| place.community);
        let place = community.zip(self.analysis.users.node_of(address));
        place.is_some_and(|((number, _), node)| self.go_to(number, node))
    }

    pub fn go_to_seed(&mut self, shell: &Shell) -> bool {
        let seed = shell.session.exploration.as_ref().and_then(|it| it.seed.as_deref());
        seed.is_some_and(|seed| self.go_to_address(seed))
    }
}
