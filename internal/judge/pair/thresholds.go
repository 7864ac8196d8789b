package pair

// Every number that decides a pair is here, with its reason. They are variables
// only so that TestThresholds can move each and see a scenario fail.

// Shares, from 0 to 1.
var (
	// sharedSurroundings is the share of neighbours that places a statement. An
	// edit on one side of it leaves the other half.
	sharedSurroundings = 0.5

	// sharedBody is the share of code that makes two functions one, if they
	// have a name or a file in common. Below half, more is new than old.
	sharedBody = 0.5

	// sharedBodyAlone is that share where the code is the only evidence.
	// Functions written to one pattern share more than half.
	sharedBodyAlone = 0.8

	// sharedVocabulary is the share of callees, fields and literals that a
	// function keeps when it is renamed and rewritten.
	sharedVocabulary = 0.6

	// stayingShare is the share of a function that the diff must find in
	// place. With less, the function moved and the diff says nothing about it.
	stayingShare = 0.5

	// alikeShare is the share of tokens that an edit keeps. Two unrelated
	// short statements share up to half, in signs and keywords.
	alikeShare = 0.6
)

// What a likeness is worth, in shared tokens.
var (
	// rewordedWorth is for a string that kept most of its words, which says
	// more than one name does.
	rewordedWorth = 2.0

	// subjectWorth is for the name that the message quotes, which thus counts twice.
	subjectWorth = 1.0
)

// Counts.
var (
	// neighbourReach is how many statements on either side are surroundings:
	// enough to see past a check of an error, too few to leave the paragraph.
	neighbourReach = 3

	// distinctiveTokens is how many tokens a statement needs to identify itself
	// without neighbours. "return 0" and "f.Close()" are everywhere.
	distinctiveTokens = 4

	// longStatement is the length in bytes from which nobody writes a
	// statement twice by chance.
	longStatement = 60

	// renamedUses is in how many places a rename swaps a function's name: its
	// declaration and a call. With one, the code calls another function.
	renamedUses = 2

	// sentenceWords is how many words make a string a sentence that can be
	// reworded. Shorter ones are keys and names.
	sentenceWords = 3

	// definitionDepth is through how many variables a value is followed. Each
	// step adds names that unrelated values have too.
	definitionDepth = 2
)

// Bounds on the work for one finding, which keep pairing linear. Ordinary code
// stays within them.
var (
	// crowdReach is how many findings on either side one is compared with,
	// when very many share a key.
	crowdReach = 24

	// statementReach is how many statements on either side of a place are
	// searched in a very long function.
	statementReach = 100

	// rivalReach is how many rewritten uses of a name, on either side of a
	// finding's place, may be its repair.
	rivalReach = 4

	// mostAlternatives is how many namesakes of a function, definitions of a
	// name or calls of a helper are tried. A test macro can give every function
	// of a file one name.
	mostAlternatives = 8

	// statementsOnALine is how many statements on either side a formatter is
	// taken to have joined. A minified file is one line.
	statementsOnALine = 4

	// expressionBytes is how much of a composite literal belongs to the
	// statement that opens it. A table can fill a file.
	expressionBytes = 400
)
