//! Draws random templates and values. Most are well typed, so that they get far enough to tell something.

use fastrand::Rng;

/// `names arguments>result`, where a letter is a [`Type`] and `*` repeats the one before it.
const SIGNATURES: &str = "
upper,lower,title,untitle,swapcase,camelcase,snakecase,kebabcase,trim,nospace,initials,base,dir,clean,ext s>s
b64enc,b64dec,b32enc,sha1sum,sha256sum,adler32sum,regexQuoteMeta s>s
trimAll,trimPrefix,trimSuffix ss>s
replace sss>s
trunc,abbrev,indent,nindent,repeat,wrap is>s
substr,abbrevboth iis>s
wrapWith iss>s
plural ssi>s
toYaml,toYamlPretty,toJson,toPrettyJson,toRawJson,toString,typeOf,kindOf a>s
toToml m>s
print,println,quote,squote,cat,html,js,urlquery a*>s
printf pa*>s
join sl>s
regexFind rs>s
regexReplaceAll,regexReplaceAllLiteral rss>s
seq i*>s
contains,hasPrefix,hasSuffix,eq,ne,lt,ge ss>b
eq,ne,lt,le,gt,ge ii>b
eq,lt ff>b
not,empty a>b
all,any a*>b
deepEqual,eq aa>b
hasKey mk>b
has al>b
regexMatch rs>b
semverCompare cv>b
int,int64 a>i
len l>i
len m>i
len,atoi s>i
add,mul,max,min ii*>i
sub,div,mod ii>i
add1 a>i
float64,ceil,floor,add1f a>f
addf,subf,mulf,divf,maxf,minf ff*>f
round fi>f
list,tuple a*>l
append,prepend,without la>l
concat l*>l
rest,initial,reverse,compact,uniq,sortAlpha,toStrings l>l
chunk il>l
splitList ss>l
regexSplit,regexFindAll rsi>l
until i>l
untilStep iii>l
pluck km*>l
fromYamlArray,fromJsonArray y>l
dict ka>m
dict kakaka>m
set mka>m
unset mk>m
pick,omit mk*>m
merge,mergeOverwrite mm*>m
deepCopy m>m
split ss>m
fromYaml,fromJson y>m
first,last l>a
get,index mk>a
index li>a
dig kkam>a
default,and,or aa>a
coalesce,and,or aa*>a
ternary aab>a
required sa>a";

/// `s`tring, `i`nt, `f`loat, `b`ool, `l`ist, `m`ap or `a`ny; or a string that is a `k`ey, a `p`rintf format, a
/// `r`egular expression, a `v`ersion, a `c`onstraint or `y`AML.
type Type = char;

const KEYS: [&str; 6] = ["name", "tag", "port", "list", "map", "on"];
const WORDS: [&str; 30] = [
    "",
    " ",
    "a",
    "web",
    "Hello World",
    "my-app_v2",
    "fooBarBAZ",
    "  padded\t",
    "a,b,,c",
    "1",
    "007",
    "1e3",
    "2.10",
    "true",
    "no",
    "null",
    "~",
    "a: b",
    "- x",
    "#c",
    "l1\nl2\n",
    "\n",
    "é世界",
    "'q'",
    "\"d\"",
    "/a/../b.txt",
    "<b>&",
    "{{ 1 }}",
    "2001-12-14",
    "the quick brown fox jumps over the lazy dog, and then goes on for more than eighty columns",
];
const SCALARS: [&str; 24] = [
    "0",
    "1",
    "-3",
    "8080",
    "1000000",
    "12345678901234567890",
    "0755",
    "0x1F",
    "1_000",
    "1.5",
    "2.10",
    "1e3",
    "-.5",
    "true",
    "false",
    "yes",
    "Off",
    "null",
    "~",
    "",
    "web",
    "1:30",
    "2001-12-14",
    "a b",
];
const PATTERNS: [&str; 9] = ["a", "^.", r"\d+", r"(\w+) (\w+)", "[A-Z]*", r"\s", "(?i)HELLO|o$", ".{2,3}?", r"\b"];
const VERSIONS: [&str; 6] = ["1.2.3", "v1.34.0", "1.2", "0.0.1-rc.1", "2.0.0+build", "1.19.4-gke.7"];
const CONSTRAINTS: [&str; 8] = [">=1.19-0", "^1.2", "~0.0.1-0", "1.x", "<2 || >3", "1 - 1.30", "!=1.2.3", "*"];

pub struct Grammar {
    random: Rng,
    functions: Vec<(&'static str, &'static str, Type)>,
    variables: Vec<Type>,
    /// What `.` holds.
    dot: Type,
    is_in_loop: bool,
}

impl Grammar {
    pub fn new(seed: u64) -> Self {
        let functions = SIGNATURES.trim().lines().flat_map(|line| {
            let (names, signature) = line.split_once(' ').unwrap();
            let (arguments, result) = signature.split_once('>').unwrap();
            names.split(',').map(move |name| (name, arguments, result.parse().unwrap()))
        });
        let random = Rng::with_seed(seed);
        Self { random, functions: functions.collect(), variables: Vec::new(), dot: 'm', is_in_loop: false }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn some(&mut self, most: usize, separator: &str, mut draw: impl FnMut(&mut Self) -> String) -> String {
        (0..self.random.usize(..=most)).map(|_| draw(self)).collect::<Vec<_>>().join(separator)
    }

    /// A values file. `list` and `map` mostly hold what their names say.
    pub fn values(&mut self, indent: usize) -> String {
        let mut text = String::new();
        for key in KEYS {
            let value = match key {
                _ if self.one_in(5) => continue,
                "map" if indent < 4 && !self.one_in(6) => format!("\n{}", self.values(indent + 2)),
                "list" if !self.one_in(6) => format!("[{}]\n", self.some(3, ", ", Self::item)),
                "name" => format!("{}\n", self.word()),
                _ => format!("{}\n", self.pick(&SCALARS)),
            };
            text += &format!("{:indent$}\"{key}\": {value}", "");
        }
        text
    }

    fn item(&mut self) -> String {
        match self.random.u32(..4) {
            0 => format!("{{name: {}}}", self.word()),
            1 => self.word(),
            _ => self.pick(&SCALARS[..19]).into(),
        }
    }

    /// A string literal, which Go and YAML spell alike.
    fn word(&mut self) -> String {
        format!("{:?}", self.pick(&WORDS))
    }

    /// A template whose `.` and `$` are the values.
    pub fn template(&mut self) -> String {
        self.block(2) + &self.action("print", 3)
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.variables.len();
        let text = self.some(3, "", |grammar| grammar.statement(depth));
        self.variables.truncate(outer);
        text
    }

    fn action(&mut self, keyword: &str, depth: u32) -> String {
        let expression = self.expression('a', depth);
        self.delimit(&format!("{keyword} {expression}"))
    }

    fn delimit(&mut self, content: &str) -> String {
        format!("{} {content} {}", self.pick(&["{{", "{{", "{{-"]), self.pick(&["}}", "}}", "-}}"]))
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.u32(..if depth == 0 { 8 } else { 12 }) {
            0 => self.pick(&["text", " \n  ", "\t- ", "{{/* note */}}", "{{- /* note */ -}}"]).into(),
            1 => {
                let ty = self.pick(&['s', 'i', 'l', 'm', 'a']);
                let expression = self.expression(ty, 2);
                self.variables.push(ty);
                self.delimit(&format!("$v{} := {expression}", self.variables.len() - 1))
            }
            2 if !self.variables.is_empty() => {
                let index = self.random.usize(..self.variables.len());
                let expression = self.expression(self.variables[index], 2);
                self.delimit(&format!("$v{index} = {expression}"))
            }
            3 if self.is_in_loop => {
                let keyword = self.pick(&["break", "continue"]);
                format!("{}{{{{ {keyword} }}}}{{{{ end }}}}", self.action("if", 1))
            }
            2..8 => self.action("", 3),
            8 => self.action("template \"show\"", 1),
            _ => self.compound(depth - 1),
        }
    }

    fn compound(&mut self, depth: u32) -> String {
        let (keyword, ty) =
            self.pick(&[("if", 'a'), ("if", 'b'), ("with", 'm'), ("with", 's'), ("range", 'l'), ("range", 'm')]);
        let outer = (self.dot, self.is_in_loop, self.variables.len());
        let mut head = self.expression(ty, 2);
        if keyword == "range" && self.random.bool() {
            head = format!("$v{}, $v{} := {head}", outer.2, outer.2 + 1);
            self.variables.extend([if ty == 'l' { 'i' } else { 's' }, 'a']);
        }
        match keyword {
            "with" => self.dot = ty,
            "range" => (self.dot, self.is_in_loop) = ('a', true),
            _ => {}
        }
        let mut text = self.delimit(&format!("{keyword} {head}")) + &self.block(depth);
        (self.dot, self.is_in_loop) = (outer.0, outer.1);
        self.variables.truncate(outer.2);
        if keyword == "if" && self.one_in(3) {
            text += &(self.action("else if", 1) + &self.block(depth));
        }
        if self.random.bool() {
            text += &(self.delimit("else") + &self.block(depth));
        }
        text + &self.delimit("end")
    }

    fn expression(&mut self, wanted: Type, depth: u32) -> String {
        let is_free = wanted == 'a' || self.one_in(40);
        let ty = if is_free { self.pick(&['s', 'i', 'f', 'b', 'l', 'm', 'a']) } else { wanted };
        let held: Vec<_> = (0..self.variables.len()).filter(|&index| self.variables[index] == ty).collect();
        let calls: Vec<_> = self.functions.iter().copied().filter(|function| function.2 == ty).collect();
        match self.random.u32(..10) {
            0 if !held.is_empty() => format!("$v{}", self.pick(&held)),
            1 if self.dot == ty => ".".into(),
            2 if ty == 's' && depth > 0 => self.inclusion(depth - 1),
            3.. if depth > 0 && !calls.is_empty() => {
                let (name, parameters, _) = self.pick(&calls);
                self.call(name, parameters, depth - 1)
            }
            _ => self.leaf(ty, depth),
        }
    }

    fn inclusion(&mut self, depth: u32) -> String {
        if self.random.bool() {
            return format!("(include \"show\" {})", self.expression('a', depth));
        }
        let outer = (std::mem::take(&mut self.variables), self.dot, self.is_in_loop);
        (self.dot, self.is_in_loop) = ('m', false);
        let text = self.action("", depth);
        (self.variables, self.dot, self.is_in_loop) = outer;
        format!("(tpl {text:?} $)")
    }

    fn call(&mut self, name: &str, parameters: &str, depth: u32) -> String {
        let mut types: Vec<Type> = Vec::new();
        for letter in parameters.chars() {
            let (ty, count) = if letter == '*' { (types.pop().unwrap(), self.random.usize(..3)) } else { (letter, 1) };
            types.extend(std::iter::repeat_n(ty, count));
        }
        // A computed count could be in the millions, and a map stored in itself crashes Helm.
        let is_count = |ty| ty == 'i' && !matches!(name, "eq" | "ne" | "lt" | "gt" | "add" | "mul" | "sub" | "div");
        let mut arguments = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            arguments.push(match name {
                _ if is_count(ty) => self.leaf('i', 0),
                "set" | "merge" | "mergeOverwrite" if index > 0 && ty != 'k' => {
                    format!("(deepCopy {})", self.expression(ty, depth))
                }
                _ => self.expression(ty, depth),
            });
        }
        match arguments.split_last() {
            Some((last, others)) if self.random.bool() => format!("({last} | {name} {})", others.join(" ")),
            _ => format!("({name} {})", arguments.join(" ")),
        }
    }

    fn leaf(&mut self, ty: Type, depth: u32) -> String {
        match ty {
            's' if self.one_in(4) => "(toString $.name)".into(),
            's' => self.word(),
            'k' => format!("{:?}", self.pick(&KEYS)),
            'i' => self.random.i32(-2..12).to_string(),
            'f' => self.pick(&["0.0", "1.5", "-2.25", "1e6", "1e21", "0.000001", "3.14159"]).into(),
            'b' => self.random.bool().to_string(),
            'l' => self.pick(&["(default list $.list)", "(list 3 1 1 2)", "(list \"b\" \"\" \"a\")", "list"]).into(),
            'm' => self.pick(&["(default dict $.map)", "(deepCopy $)", "(dict \"name\" 1)", "dict"]).into(),
            'r' => format!("{:?}", self.pick(&PATTERNS)),
            'v' => format!("{:?}", self.pick(&VERSIONS)),
            'c' => format!("{:?}", self.pick(&CONSTRAINTS)),
            'p' => format!("{:?}", self.some(2, "|", Self::verb)),
            'y' => format!("({} {})", self.pick(&["toYaml", "toJson"]), self.expression('a', depth.saturating_sub(1))),
            _ => format!("{}.{}", self.pick(&["$", "$", "($.map)"]), self.pick(&KEYS)),
        }
    }

    fn verb(&mut self) -> String {
        let flags = self.pick(&["", "", "", "+", "-", "0", " ", "#"]);
        let size = self.pick(&["", "", "", "6", ".2", "8.3"]);
        format!("%{flags}{size}{}", self.pick(&['v', 'v', 's', 'd', 'q', 'f', 'g', 'e', 'x', 't', 'T', 'c']))
    }
}
