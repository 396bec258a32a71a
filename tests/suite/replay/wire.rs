//! Just enough HTTP to answer well, or badly in a chosen way.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    /// Counts from 1.
    pub number: usize,
    /// With its query. A whole URL if the client takes us for a proxy.
    pub target: String,
    /// All the header lines.
    pub head: String,
    pub body: String,
}

#[derive(Debug, Clone)]
pub enum Response {
    Whole {
        status: u16,
        headers: String,
        body: Vec<u8>,
    },
    /// Promises more than it sends.
    CutOff,
    Silent,
    /// Sends this many spaces at a time, after this pause, until the client leaves.
    Endless(usize, Duration),
    /// A stream, with a pause before each piece.
    Pieces {
        pieces: Vec<String>,
        pause: Duration,
        afterwards: Afterwards,
    },
}

#[derive(Debug, Clone)]
pub enum Afterwards {
    Close,
    Hang,
    /// Until the client leaves.
    Repeat(String),
}

impl Response {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::Whole { status, headers: String::new(), body: body.into() }
    }

    pub fn json(value: impl Into<Value>) -> Self {
        Self::new(200, value.into().to_string())
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push_str(&format!("{name}: {value}\r\n"));
        }
        self
    }
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        let mut pairs = self.target.split_once('?')?.1.split('&');
        pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// The segments of its path after `/api`.
    pub(super) fn route(&self) -> Vec<&str> {
        let path = self.target.split('?').next().unwrap();
        path.split_once("/api/").map_or(Vec::new(), |(_, route)| route.split('/').collect())
    }
}

pub(super) fn read(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head)? > 2 {}
    let target = head.split(' ').nth(1).ok_or(io::ErrorKind::UnexpectedEof)?.into();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body)?;
    Ok(Request { number: 0, target, head, body })
}

pub(super) fn write(mut stream: &TcpStream, response: Response) -> io::Result<()> {
    let start = |status: u16, more: String| {
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{more}\r\n").into_bytes()
    };
    match response {
        Response::Whole { status, headers, body } => {
            let head = start(status, format!("content-length: {}\r\n{headers}", body.len()));
            stream.write_all(&[head, body].concat())
        }
        Response::CutOff => {
            stream.write_all(&[start(200, "content-length: 99\r\n".into()), b"[".into()].concat())
        }
        Response::Silent => stream.read(&mut [0]).map(drop),
        Response::Pieces { pieces, pause, afterwards } => {
            stream.write_all(&start(200, String::new()))?;
            let mut send = |piece: &String| {
                std::thread::sleep(pause);
                stream.write_all(piece.as_bytes())
            };
            pieces.iter().try_for_each(&mut send)?;
            match afterwards {
                Afterwards::Close => Ok(()),
                Afterwards::Hang => write(stream, Response::Silent),
                Afterwards::Repeat(piece) => std::iter::repeat(&piece).try_for_each(send),
            }
        }
        Response::Endless(size, pause) => {
            stream.write_all(&start(200, String::new()))?;
            loop {
                stream.write_all(&vec![b' '; size])?;
                std::thread::sleep(pause);
            }
        }
    }
}
