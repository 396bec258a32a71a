//! A loopback server that replays transactions as an explorer or a node would serve them.
//!
//! ```text
//! let server = Replay::new(Dialect::Blockstream, transactions);
//! server.misbehave(|request| (request.number == 3).then(|| Response::new(429, "")));
//! home.write("config.toml", server.config());
//! home.json(&["show", address, "--from", "replay"]);
//! ```

mod chain;
mod routes;
mod wire;

use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use hoplens::chain::{Ledger, Transaction};
use hoplens::progress::Progress;
use serde_json::Value;

use chain::Chain;
pub use wire::{Afterwards, Request, Response};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Blockstream,
    Mempool,
    /// A self-hosted mempool over an Electrum server.
    Electrum,
    BlockchainCom,
    Core,
}

impl Dialect {
    /// Those that can look up an address.
    pub const EXPLORERS: [Self; 4] =
        [Self::Blockstream, Self::Mempool, Self::Electrum, Self::BlockchainCom];
}

type Behaviour = Arc<dyn Fn(&Chain, Request) -> Response + Send + Sync>;

struct State {
    chain: Arc<Chain>,
    behaviour: Behaviour,
    requests: Vec<Request>,
    stopped: bool,
}

/// Serves until it is dropped. Owners must be valid addresses: see `sketch::address`.
pub struct Replay {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Replay {
    pub fn new(dialect: Dialect, transactions: Vec<Transaction>) -> Self {
        Self::serve(Chain { ledger: Ledger::new(transactions), dialect, native: HashMap::new() })
    }

    /// A file or folder. Plain JSON in the dialect's own spelling is served as it is.
    pub fn files(dialect: Dialect, path: &str) -> Self {
        let records = hoplens::source::files::read(&[path.into()], &Progress::default()).unwrap();
        let ledger = Ledger::new(records.transactions);
        let mut chain = Chain { ledger, dialect, native: HashMap::new() };
        for entry in walkdir::WalkDir::new(path) {
            let bytes = std::fs::read(entry.unwrap().path()).unwrap_or_default();
            let values = serde_json::Deserializer::from_slice(&bytes).into_iter::<Value>();
            values.map_while(Result::ok).for_each(|value| chain.adopt(&value));
        }
        Self::serve(chain)
    }

    fn serve(chain: Chain) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = State {
            chain: chain.into(),
            behaviour: Arc::new(|chain, request| routes::answer(chain, &request)),
            requests: vec![],
            stopped: false,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in
                listener.incoming().flatten().take_while(|_| !shared.lock().unwrap().stopped)
            {
                let state = Arc::clone(&shared);
                thread::spawn(move || respond(&stream, &state));
            }
        });
        Self { address, state }
    }

    pub fn host(&self) -> String {
        self.address.to_string()
    }

    pub fn url(&self) -> String {
        format!("http://{}/api", self.address)
    }

    /// A config with quick retries and no pace. It ends in the table of the source `replay`.
    pub fn config(&self) -> String {
        let api = match self.state.lock().unwrap().chain.dialect {
            Dialect::BlockchainCom => "blockchain-com",
            Dialect::Core => "core",
            _ => "esplora",
        };
        format!(
            "[network]\nfirst_retry_milliseconds = 1\n[loading]\nrequests_per_second = 1e6\n\
             [sources.replay]\napi = '{api}'\nurl = '{}'\n",
            self.url()
        )
    }

    /// From now on, sends what `fault` returns in place of the true answer. It may also sleep.
    pub fn misbehave(&self, fault: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) {
        self.state.lock().unwrap().behaviour = Arc::new(move |chain, request| {
            fault(&request).unwrap_or_else(|| routes::answer(chain, &request))
        });
    }

    /// From now on, answers as if another path and query had been asked for.
    pub fn rewrite(&self, change: impl Fn(&str) -> String + Send + Sync + 'static) {
        self.state.lock().unwrap().behaviour = Arc::new(move |chain, request| {
            routes::answer(chain, &Request { target: change(&request.target), ..request })
        });
    }

    /// From now on, changes the body of each true answer.
    pub fn garble(&self, change: impl Fn(&Request, &mut Vec<u8>) + Send + Sync + 'static) {
        self.state.lock().unwrap().behaviour = Arc::new(move |chain, request| {
            let mut response = routes::answer(chain, &request);
            if let Response::Whole { body, .. } = &mut response {
                change(&request, body);
            }
            response
        });
    }

    /// As after new blocks or a reorganisation.
    pub fn replace(&self, transactions: Vec<Transaction>) {
        let mut state = self.state.lock().unwrap();
        let (ledger, dialect) = (Ledger::new(transactions), state.chain.dialect);
        state.chain = Chain { ledger, dialect, native: HashMap::new() }.into();
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.state.lock().unwrap().stopped = true;
        // The listener notices only when it is woken.
        let _ = TcpStream::connect(self.address);
    }
}

fn respond(stream: &TcpStream, state: &Mutex<State>) -> std::io::Result<()> {
    let mut request = wire::read(stream)?;
    let (chain, behaviour) = {
        let mut state = state.lock().unwrap();
        request.number = state.requests.len() + 1;
        state.requests.push(request.clone());
        (Arc::clone(&state.chain), Arc::clone(&state.behaviour))
    };
    wire::write(stream, behaviour(&chain, request))
}
