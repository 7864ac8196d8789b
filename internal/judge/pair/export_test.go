package pair

// A Threshold is one of thresholds.go, with values that are wrong for it.
type Threshold struct {
	Name  string
	Moves []func() (undo func())
}

func threshold[T any](name string, variable *T, wrong ...T) Threshold {
	t := Threshold{Name: name}
	for _, value := range wrong {
		t.Moves = append(t.Moves, func() func() {
			right := *variable
			*variable = value
			return func() { *variable = right }
		})
	}
	return t
}

// Thresholds has a value too low and one too high for each. A bound on work
// has only the first, since a higher one costs nothing but time.
var Thresholds = []Threshold{
	threshold("sharedSurroundings", &sharedSurroundings, 0.3, 0.7),
	threshold("sharedBody", &sharedBody, 0.3, 0.7),
	threshold("sharedBodyAlone", &sharedBodyAlone, 0.5, 1),
	threshold("sharedVocabulary", &sharedVocabulary, 0.3, 0.9),
	threshold("stayingShare", &stayingShare, 0.1, 0.9),
	threshold("alikeShare", &alikeShare, 0.4, 0.8),
	threshold("rewordedWorth", &rewordedWorth, 0, 6),
	threshold("subjectWorth", &subjectWorth, 0, 3),
	threshold("neighbourReach", &neighbourReach, 2, 6),
	threshold("distinctiveTokens", &distinctiveTokens, 1, 8),
	threshold("longStatement", &longStatement, 20, 120),
	threshold("renamedUses", &renamedUses, 1, 3),
	threshold("sentenceWords", &sentenceWords, 1, 7),
	threshold("definitionDepth", &definitionDepth, 1, 3),
	threshold("crowdReach", &crowdReach, 2),
	threshold("statementReach", &statementReach, 2),
	threshold("rivalReach", &rivalReach, 1),
	threshold("mostAlternatives", &mostAlternatives, 1),
	threshold("statementsOnALine", &statementsOnALine, 1),
	threshold("expressionBytes", &expressionBytes, 20),
}
