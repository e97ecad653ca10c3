/* `planlab draw`. */
#include "cli/cli.h"

planlab_drawing cli_drawing(const Cli *cli) {
    return (planlab_drawing){.image = cli_value(cli, "image"),
                             .run = cli_value(cli, "run"),
                             .steps = cli_value(cli, "steps"),
                             .textbook = cli_value(cli, "textbook"),
                             .expressions = cli_value(cli, "expressions"),
                             .dark = cli_value(cli, "dark"),
                             .direction = cli_value(cli, "direction"),
                             .detail = cli_value(cli, "detail"),
                             .most_operators = cli_number(cli, "fold", 0)};
}

static bool draw_frame(Cli *cli, planlab_frame *frame) {
    const char *folder = cli_value(cli, "output");
    planlab_drawing drawing = cli_drawing(cli);
    return planlab_draw(frame, folder ? folder : ".", &drawing, &cli->output);
}

static int draw(Cli *cli) { return show_last_statement(cli, cli->operands[0], draw_frame); }

const Command draw_command = {
    "draw",
    "QUERY",
    "write a dot file and a picture for each phase",
    (const Option[]){
        {"output", "DIR", "the folder to write to (default: this one)", 'o'},
        {"image", "svg|png|pdf|none", "the kind of picture beside each dot file", 0},
        {"run", nullptr, "also run the query, and draw what it measured", 0},
        {"steps", nullptr, "also draw each firing of a rule, in DIR/steps", 0},
        {"textbook", nullptr, "write σ π ⋈ γ for the names of operators", 0},
        {"expressions", nullptr, "draw expressions as trees", 0},
        {"direction", "down|up|right|left", "which way the leaves lie from the root", 0},
        {"dark", nullptr, "light on dark", 0},
        {"detail", "brief|normal|full", "how much each picture says (default: what fits a slide)",
         0},
        {"fold", "N", "fold a plan of more than N operators (default: 48)", 0},
        {},
    },
    "draw -o pictures --image png 'SELECT * FROM users JOIN orders USING (user_id)'",
    draw,
};
