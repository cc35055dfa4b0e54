// Runs the case that the command line names.
module.exports = async function run(cases) {
  // Node also exits when nothing is left to wait for, which is no success.
  const complain = () => {
    throw new Error('the connections ended before the case did');
  };
  process.once('beforeExit', complain);
  await cases[process.argv[2]]();
  process.off('beforeExit', complain);
};
