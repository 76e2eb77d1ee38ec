"""Limits on the size of a game, all well above real ones. docs/files.md lists them."""

FILE_BYTES = 2_000_000
FILES = 200
WORDS = 200_000  # names, numbers, texts, signs, line ends and changes of indent, in all files together
NAME_LENGTH = 200
NUMBER_BITS = 1024
NESTING = 40  # brackets or blocks inside one another, and factors of one product
TREE_DEPTH = 80  # levels of one declaration's syntax tree
LOOP_NESTING = 12
CALL_DEPTH = 40  # definitions that use one another in a chain
WAITING = 200  # declarations that each need one that has not been worked out yet
SEATS = 16
CARDS = 2000  # of one type, in all decks, hands, piles and rows together
CHAIN = 500  # branches of one `if`, rules of one ruling or event, local names in force, faces of a tally
PAIRS = 5000  # of rules whose order has to be tried
CELLS = 1_000_000  # of state and parameters together; of all fixed tables; values of a parameter or a set
ROUNDS = 1_000_000  # of nested loops, folds and an action's parameters, multiplied
RUN_STEPS = 10**9  # of one statement or expression at worst, with every call and `for` written out
READING_STEPS = 150_000  # to type the game and work out its fixed values
SPACES = 1000  # on one board
TABLE_ROWS = 5000  # of one table; links of one board that is read from a list of them
TABLE_COLUMNS = 500
WORKBOOK_CELLS = 300_000  # with its rows and its different texts, in all sheets together
UNPACKED_BYTES = 30_000_000  # of a workbook
CSV_ROWS = 20_000  # with comments and repeated headers
STACK = 20_000  # Python frames, for a game at the limits on nesting and on calls
PROBLEMS = 20  # shown at a time
