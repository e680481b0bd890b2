"""The command line. Start it with ./run, which installs what it needs."""

import argparse
import os
import signal
from pathlib import Path

from . import llama, proxy, scripted, tools, trained, work


def arguments(cache: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", epilog="`run check` lints and tests the benchmark itself.")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, help: str, default_tools: list[str]) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
        added.add_argument("--tools", nargs="+", choices=tools.TOOLS, default=default_tools, help="whom to compare")
        return added

    script = command("scripted", "long invoices on a scripted model", tools.MAIN_TOOLS)
    script.add_argument("--lines", nargs="+", type=int, default=[20, 200, 2000], help="the invoices' sizes, from 10 to 3600")
    run = command("trained", "real work on a trained model; goes on where it last stopped", tools.TOOLS)
    run.add_argument("--threads", type=int, default=1, help="for llama.cpp; more make its CPU seconds count waiting")
    run.add_argument("--llama-server", type=Path, help="your own build, in place of conda-forge's slow one")
    for each in run, command("table", "the table of what `trained` has finished", tools.TOOLS):
        each.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", help="a SmolLM2 on Hugging Face, or any .gguf file")
        each.add_argument("--work", nargs="+", choices=work.WORK, default=list(work.WORK), help="what to ask")
        each.add_argument("--split", choices=work.SPLITS, default="tune", help="which half of the rows")
        each.add_argument("--rows", type=int, default=60, help="how many of each work")
        each.add_argument("--out", type=Path, default=cache / "runs", help="the folder of results and transcripts")
    return parser.parse_args()


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are ended
    cache = Path(os.environ["INTENTD_TOKENS_CACHE"])
    args = arguments(cache)
    if args.command == "scripted":
        with proxy.serving() as server:
            print(scripted.report(server, args.lines, args.tools))
        return
    model = Path(args.model).name
    run = trained.Run(args.out / model, {name: work.WORK[name] for name in args.work}, args.split, args.rows, args.tools)
    if args.command == "trained":
        with proxy.serving() as server, llama.serving(args.llama_server, args.model, args.threads, cache) as served:
            run.resume(server, served.answer)
    print(f"**{model}**, {run.report()}")


try:
    main()
except KeyboardInterrupt:
    raise SystemExit(130) from None
