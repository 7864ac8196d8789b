package syntax

// An Expr is an expression. Parentheses and casts leave no trace.
type Expr struct {
	Kind     ExprKind
	Expanded bool // a macro's body wrote it
	Pos, End Pos
	Text     string // a name, a literal or an operator
	X, Y, Z  *Expr
	List     []*Expr
	Block    *Stmt
}

// An ExprKind says which fields of an [Expr] are set.
type ExprKind uint8

// The kinds of expression.
const (
	Unknown   ExprKind = iota // a size, a type, or what could not be read
	Name                      // Text
	Number                    // Text; also a character
	String                    // Text
	Unary                     // Text X, or X Text
	Binary                    // X Text Y
	Assign                    // X Text Y
	Choice                    // X ? Y : Z, where Y may be nil
	Call                      // X(List)
	Member                    // X.Text
	Arrow                     // X->Text
	Index                     // X[Y]
	Aggregate                 // {List}
	BlockExpr                 // (Block)
)

// A Stmt is a statement.
type Stmt struct {
	Kind       StmtKind
	Expanded   bool
	Pos, End   Pos
	Label      string
	Expr, Step *Expr
	Body, Else *Stmt
	List       []*Stmt
	Variable   Variable
}

// A StmtKind says which fields of a [Stmt] are set.
type StmtKind uint8

// The kinds of statement.
const (
	Block    StmtKind = iota // {List}
	Sequence                 // List, which is no scope
	Simple                   // Expr;
	Declare                  // Variable = Expr;
	If                       // if (Expr) Body else Else
	Loop                     // for (List; Expr; Step) Body, or while
	DoWhile                  // do Body while (Expr);
	Each                     // Expr Body, where Expr calls a macro that loops
	Switch                   // switch (Expr) Body
	Case                     // case Expr:, or default:
	Label                    // Label:
	Goto                     // goto Label;
	Break
	Continue
	Return // return Expr;
	Opaque // what could not be read, or an asm statement
)

// A Variable is a declared name.
type Variable struct {
	Name    string
	Pointer bool // it is written as one
	Array   bool
	Integer bool // its type is one that the language or its library names
	Const   bool
	Static  bool
	Cleanup bool // an attribute releases it at the end of its scope
}
