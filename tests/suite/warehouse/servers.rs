//! The ClickHouse servers that the tests use, all on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Home;

/// The reply to a statement that must succeed.
pub fn sql(port: u16, database: &str, statement: &str) -> String {
    let mut server = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let head =
        format!("POST /?database={database} HTTP/1.0\r\nContent-Length: {}", statement.len());
    server.write_all(format!("{head}\r\n\r\n{statement}").as_bytes()).unwrap();
    let mut reply = String::new();
    server.read_to_string(&mut reply).unwrap();
    assert_eq!(&reply[9..12], "200", "{reply}");
    reply.split_once("\r\n\r\n").unwrap().1.trim().into()
}

pub fn wait_until(what: &str, mut ready: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !ready() {
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A database of its own on the cluster `test`, whose two shards listen on neighbouring ports.
pub struct Database {
    name: String,
    pub ports: [u16; 2],
    pub url: String,
}

impl Database {
    pub fn new(name: &str) -> Self {
        let server = std::env::var("HOPLENS_TEST_CLICKHOUSE").expect("the first shard's URL");
        let port: u16 = server.trim_end_matches('/').rsplit(':').next().unwrap().parse().unwrap();
        let name = format!("test_{}_{name}", std::process::id());
        Self { url: format!("clickhouse://127.0.0.1:{port}/{name}"), name, ports: [port, port + 1] }
    }

    pub fn loading<'a>(&'a self, from: &'a str) -> [&'a str; 8] {
        ["warehouse", "load", "--from", from, "--to", &self.url, "--cluster", "test"]
    }

    pub fn sql(&self, shard: usize, statement: &str) -> String {
        sql(self.ports[shard], &self.name, statement)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        for port in self.ports {
            sql(port, "default", &format!("DROP DATABASE IF EXISTS {}", self.name));
        }
    }
}

/// The current engine, and its port.
pub fn chdb(home: &Home) -> (Running, u16) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/warehouse/chdb_server.py");
    let python =
        Command::new("python3").arg(script).arg(home.path()).stdout(Stdio::piped()).spawn();
    let mut server = Running(python.unwrap());
    let line = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
    (server, line.expect("chdb-core is installed").unwrap().parse().unwrap())
}

/// Two shards with TLS, and with accounts that have the password `sesame`.
pub struct Guarded {
    pub shards: Vec<Running>,
    pub http: [u16; 2],
    pub https: u16,
    pub authority: String,
}

const ACCOUNTS: [(&str, &str); 4] = [
    ("reader", "<readonly>1</readonly>"),
    ("lenient", "<skip_unavailable_shards>1</skip_unavailable_shards>"),
    (
        "hasty",
        "<max_rows_to_read>20</max_rows_to_read><read_overflow_mode>break</read_overflow_mode>",
    ),
    ("stuck", "<readonly>1</readonly><skip_unavailable_shards>1</skip_unavailable_shards>"),
];

impl Guarded {
    pub fn start(home: &Home) -> Self {
        for arguments in [
            "-subj /CN=authority -keyout authority.key -out authority.pem",
            "-subj /CN=server -keyout key.pem -out server.pem -CA authority.pem -CAkey authority.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ] {
            let arguments = format!("req -x509 -newkey rsa:2048 -nodes {arguments}");
            let made = Command::new("openssl")
                .args(arguments.split_whitespace())
                .current_dir(home.path())
                .output();
            assert!(made.unwrap().status.success());
        }
        let free = [(); 6].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = free.map(|listener| listener.local_addr().unwrap().port());
        let [http, https, native] = [0, 2, 4].map(|at| [ports[at], ports[at + 1]]);
        let folder = home.path().display();
        let members = native.map(|port| {
            format!("<shard><replica><host>127.0.0.1</host><port>{port}</port></replica></shard>")
        });
        let user = |name: &str, password: &str| {
            format!(
                "<{name}><password>{password}</password><profile>{name}</profile><quota>default</quota><networks><ip>127.0.0.1</ip></networks></{name}>"
            )
        };
        let users = ACCOUNTS.map(|(name, _)| user(name, "sesame")).concat() + &user("default", "");
        let profiles =
            ACCOUNTS.map(|(name, settings)| format!("<{name}>{settings}</{name}>")).concat();
        let shard = |at: usize| {
            let config = format!(
                "<yandex><logger><level>none</level><console>1</console></logger>
                <listen_host>127.0.0.1</listen_host><path>{folder}/{at}/</path>
                <http_port>{}</http_port><https_port>{}</https_port><tcp_port>{}</tcp_port>
                <mark_cache_size>500000000</mark_cache_size>
                <openSSL><server><certificateFile>{folder}/server.pem</certificateFile>
                <privateKeyFile>{folder}/key.pem</privateKeyFile><verificationMode>none</verificationMode></server></openSSL>
                <remote_servers><test>{}</test></remote_servers>
                <profiles><default/>{profiles}</profiles><quotas><default/></quotas><users>{users}</users></yandex>",
                http[at], https[at], native[at], members.concat(),
            );
            let config = home.write(&format!("{at}/config.xml"), config);
            let mut server = Command::new("clickhouse-server");
            server
                .arg(format!("--config-file={config}"))
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            Running(server.spawn().unwrap())
        };
        let shards = vec![shard(0), shard(1)];
        wait_until("the shards", || {
            ports.iter().all(|&port| TcpStream::connect(("127.0.0.1", port)).is_ok())
        });
        Self { shards, http, https: https[0], authority: format!("{folder}/authority.pem") }
    }
}
