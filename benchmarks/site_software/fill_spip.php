<?php
// Installs the SPIP in the current folder, or fills it from ../blog.json.
$step = $argv[1];
$blog = json_decode(file_get_contents('../blog.json'), true);
$_SERVER += ['HTTP_HOST' => substr($blog['origin'], 7), 'REQUEST_URI' => '/', 'REQUEST_METHOD' => 'GET'];
$_GET['action'] = 'test_dirs';  // one of the few that it allows before it is installed
if ($step == 'install') define('_ECRIRE_INSTALL', '1');
require 'vendor/autoload.php';
require 'ecrire/inc_version.php';
include_spip('base/abstract_sql');
include_spip('base/create');
include_spip('inc/plugin');
if ($step == 'install') {
    include_spip('inc/install');
    include_spip('install/etape_3');
    define('_FILE_TMP', '_install');
    echo install_bases('', '', '', 'sqlite3', 'new_spip', 'spip', 0777);
    rename(_FILE_CONNECT_TMP, 'config/connect.php');
    exit;
}
actualise_plugins_actifs();
plugin_installes_meta();
charger_fonction('config', 'inc')();
$names = ['nom_site' => $blog['name'], 'adresse_site' => $blog['origin'], 'langue_site' => $blog['language']];
foreach ($names as $name => $value) ecrire_meta($name, $value);
$shown = ['statut' => 'publie', 'id_secteur' => 1, 'lang' => $blog['language']];
$section = sql_insertq('spip_rubriques', ['titre' => $blog['category']] + $shown);
$group = sql_insertq('spip_groupes_mots', ['titre' => 'Topics', 'tables_liees' => 'articles']);
foreach ($blog['posts'] as $post) {
    $id = sql_insertq('spip_articles', $shown + [
        'titre' => $post['title'], 'texte' => $post['html'], 'date' => $post['time'],
        'id_rubrique' => $section, 'accepter_forum' => 'pos',
    ]);
    $link = ['objet' => 'article', 'id_objet' => $id];
    sql_insertq('spip_urls', ['url' => $post['slug'], 'type' => 'article', 'id_objet' => $id, 'perma' => 1]);
    $author = sql_getfetsel('id_auteur', 'spip_auteurs', 'nom=' . sql_quote($post['author']))
        ?: sql_insertq('spip_auteurs', ['nom' => $post['author'], 'statut' => '1comite']);
    sql_insertq('spip_auteurs_liens', $link + ['id_auteur' => $author]);
    foreach ($post['tags'] as $tag) {
        $word = sql_getfetsel('id_mot', 'spip_mots', 'titre=' . sql_quote($tag))
            ?: sql_insertq('spip_mots', ['titre' => $tag, 'id_groupe' => $group, 'type' => 'Topics']);
        sql_insertq('spip_mots_liens', $link + ['id_mot' => $word]);
    }
}
